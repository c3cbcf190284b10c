suites = {
  'table': files('test_table.c'),
  'values': files('test_values.c'),
  'reader': files('test_reader.c'),
  'labels': files('test_labels.c'),
  'arrow': files('test_arrow.c'),
  'writer': files('test_writer.c'),
}
