sources += files(
  'joint_prior.c',
  'layout.c',
  'priors.c',
  'spec.c',
  'units.c',
  'variables.c',
)
