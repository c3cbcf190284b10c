sources += files(
  'dataset.c',
  'describe.c',
  'inputs.c',
  'outcomes.c',
  'pieces.c',
  'roles.c',
  'times.c',
)
