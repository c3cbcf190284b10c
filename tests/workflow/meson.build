suites = {
  'agreement': files('test_agreement.c'),
  'calibration': files('test_calibration.c'),
  'km': files('test_km.c'),
  'loo': files('test_loo.c'),
  'predictive': files('test_predictive.c'),
  'psis': files('test_psis.c'),
  'split': files('test_split.c'),
  'waits': files('test_waits.c'),
}
