suites = {
  'densities': files('test_densities.c'),
  'codings': files('test_codings.c'),
  'regression': files('test_regression.c'),
  'recovery': files('test_recovery.c'),
  'references': files('test_references.c'),
  'classics': files('test_classics.c'),
}
