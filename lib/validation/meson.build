sources += files(
  'censoring.c',
  'concordance.c',
  'cross_validate.c',
  'folds.c',
  'held_out.c',
  'risks.c',
  'scores.c',
  'validate.c',
)
