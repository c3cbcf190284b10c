sources += files(
  'answers.c',
  'fit_apc.c',
  'impute.c',
  'population.c',
  'waits.c',
)
