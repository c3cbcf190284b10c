sources += files(
  'agreement.c',
  'cohort.c',
  'predictive.c',
  'replicates.c',
  'verdict.c',
)
