sources += files(
  'fit.c',
  'sample.c',
)
