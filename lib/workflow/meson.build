sources += files(
  'loo.c',
  'loo_tables.c',
  'psis.c',
)
