suites = {
  'agreement': files('test_agreement.c'),
  'psis': files('test_psis.c'),
}
