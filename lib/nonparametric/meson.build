sources += files(
  'km.c',
  'life_table.c',
)
