sources += files('isa.c')

kernel_sources += files(
  'column_kernels.c',
  'curve_kernels.c',
  'math_kernels.c',
  'psis_kernels.c',
  'series_kernels.c',
  'pair_kernels.c',
  'sampler_kernels.c',
)
