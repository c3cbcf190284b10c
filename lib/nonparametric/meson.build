sources += files(
  'km.c',
  'life_table.c',
  'log_rank.c',
  'turnbull.c',
)
