sources += files(
  'laplace.c',
  'matrix.c',
  'metric.c',
  'optimise.c',
  'run.c',
  'settings.c',
  'spectrum.c',
  'step.c',
  'tree.c',
  'warmup.c',
  'window.c',
)
