sources += files(
  'loo.c',
  'loo_fit.c',
  'loo_tables.c',
  'observations.c',
  'partition.c',
  'psis.c',
  'split.c',
)
