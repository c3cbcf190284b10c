sources += files(
  'run.c',
  'simulator.c',
  'trials.c',
  'wear.c',
)
