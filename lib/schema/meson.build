sources += files(
  'roles.c',
  'schema.c',
)
