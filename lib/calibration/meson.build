sources += files(
  'calibration.c',
  'ranks.c',
  'scenario.c',
)
