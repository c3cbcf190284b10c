patients = files('patients.c')
suites = {
  'archive': [files('test_archive.c'), patients],
}
