patients = files('patients.c')
folder_header = configuration_data()
folder_header.set_quoted('FIXTURES', meson.current_source_dir() / 'fixtures')
suites = {
  'archive': [files('test_archive.c'), patients],
  'fixtures': [
    files('test_fixtures.c'),
    patients,
    configure_file(output: 'folder.h', configuration: folder_header),
  ],
  'scorer': [files('test_scorer.c'), patients],
}
