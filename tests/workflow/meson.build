suites = {
  'agreement': files('test_agreement.c'),
  'km': files('test_km.c'),
  'loo': files('test_loo.c'),
  'psis': files('test_psis.c'),
  'split': files('test_split.c'),
}
