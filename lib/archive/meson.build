sources += files(
  'codec.c',
  'file.c',
  'format.c',
)
