sources += files(
  'dataset.c',
  'describe.c',
  'inputs.c',
  'outcomes.c',
  'read.c',
  'rows.c',
  'subjects.c',
  'times.c',
)
