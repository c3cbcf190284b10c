sources += files(
  'fit.c',
)
