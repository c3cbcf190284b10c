sources += files(
  'agreement.c',
  'fit.c',
  'km.c',
  'life_table.c',
  'loo.c',
  'loo_tables.c',
  'psis.c',
)
