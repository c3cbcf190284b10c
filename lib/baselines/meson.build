# Each family is the file of that name.
families = [
  'pieces',
  'spline',
  'exponential',
  'weibull',
  'lognormal',
  'loglogistic',
  'gompertz',
  'geometric',
  'beta_geometric',
]

sources += files('family.c')
kernel_sources += files('collapsed.c', 'likelihood.c')
family_list = ''
foreach family : families
  kernel_sources += files(family + '.c')
  family_list += 'FAMILY(@0@)'.format(family)
endforeach
kernel_arguments += '-DBCAT_BASELINES=' + family_list
