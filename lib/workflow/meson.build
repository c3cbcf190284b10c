sources += files(
  'agreement.c',
  'fit.c',
  'km.c',
  'life_table.c',
  'loo.c',
  'loo_fit.c',
  'loo_tables.c',
  'observations.c',
  'partition.c',
  'psis.c',
  'split.c',
)
