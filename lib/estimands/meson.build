sources += files(
  'answers.c',
  'cure.c',
  'effects.c',
  'fit_apc.c',
  'impute.c',
  'mixtures.c',
  'paths.c',
  'population.c',
  'questions.c',
  'waits.c',
)
