suites = {
  'diagnose': files('test_diagnose.c'),
  'draws': files('test_draws.c'),
  'summary': files('test_summary.c'),
}
