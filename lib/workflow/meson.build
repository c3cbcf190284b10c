sources += files(
  'agreement.c',
  'loo.c',
  'loo_tables.c',
  'psis.c',
)
