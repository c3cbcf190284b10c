sources += files(
  'calibration.c',
  'prior_data.c',
  'ranks.c',
)
