sources += files(
  'dataset.c',
  'describe.c',
  'inputs.c',
  'outcomes.c',
  'roles.c',
  'times.c',
)
