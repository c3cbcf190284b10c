sources += files(
  'date.c',
  'levels.c',
  'lookup.c',
  'number.c',
  'output.c',
  'result.c',
  'table.c',
  'words.c',
  'write_csv.c',
)
