subdir('common')
cats_example = executable(
  'cats',
  'cats/cats.c',
  'cats/chapter.c',
  'cats/simulated.c',
  dependencies: driver_dep,
)
survival_example = executable('survival', 'survival/survival.c', dependencies: driver_dep)
predict_example = executable('predict', 'predict/predict.c', dependencies: driver_dep)
foreach name, driver : {'survival': survival_example, 'predict': predict_example}
  executable(
    'bayescat-' + name,
    objects: driver.extract_all_objects(recursive: false),
    dependencies: driver_dep,
    install: true,
  )
endforeach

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
