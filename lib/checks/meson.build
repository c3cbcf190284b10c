sources += files(
  'agreement.c',
  'as_modelled.c',
  'predictive.c',
  'proportionality.c',
  'replicates.c',
  'subjects.c',
  'verdict.c',
)
