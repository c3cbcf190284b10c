suites = {
  'apc_definition': files('test_definition.c', 'fixtures.c', 'plain.c'),
  'apc_limit': files('test_limit.c', 'fixtures.c', 'populations.c'),
  'apc_matching': files('test_matching.c', 'fixtures.c', 'populations.c'),
  'apc_regression': files('test_regression.c', 'fixtures.c', 'plain.c'),
  'apc_running': files('test_running.c', 'fixtures.c'),
  'apc_search': files('test_search.c', 'fixtures.c'),
  'apc_truths': files('test_truths.c', 'fixtures.c'),
}
