patients = files('patients.c')
suites = {
  'archive': [files('test_archive.c'), patients],
  'scorer': [files('test_scorer.c'), patients],
}
