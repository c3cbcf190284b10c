suites = {
  'derive': files('test_derive.c', '../nuts/targets.c'),
  'diagnose': files('test_diagnose.c'),
  'draws': files('test_draws.c'),
  'summary': files('test_summary.c'),
}
