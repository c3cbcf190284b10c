suites = {
  'agreement': files('test_agreement.c'),
  'km': files('test_km.c'),
  'psis': files('test_psis.c'),
}
