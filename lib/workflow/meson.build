sources += files(
  'agreement.c',
  'fit.c',
  'loo.c',
  'loo_tables.c',
  'psis.c',
)
