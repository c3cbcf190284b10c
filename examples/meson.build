subdir('common')
cats_example = executable(
  'cats',
  'cats/cats.c',
  'cats/chapter.c',
  'cats/simulated.c',
  dependencies: driver_dep,
)
survival_example = executable('survival', 'survival/survival.c', dependencies: driver_dep)

apc_example = executable('apc', 'apc/apc.c', dependencies: [bayescat_dep, math_dep])

mpi_dep = dependency('ompi-c', required: get_option('mpi'), include_type: 'system', disabler: true)
apc_mpi_example = executable(
  'apc_mpi',
  'apc_mpi/apc_mpi.c',
  dependencies: [bayescat_dep, math_dep, mpi_dep],
)

custom_density_example = executable(
  'custom_density',
  'custom_density/custom_density.c',
  dependencies: [bayescat_dep, math_dep],
)
