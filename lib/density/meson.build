sources += files(
  'blocks.c',
  'callback.c',
  'density.c',
  'gradient_check.c',
  'start.c',
  'transform.c',
)
