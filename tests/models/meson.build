suites = {
  'densities': files('test_densities.c'),
  'codings': files('test_codings.c'),
  'regression': files('test_regression.c'),
  'recovery': files('test_recovery.c'),
  'references': files('test_references.c'),
  'classics': files('test_classics.c'),
}

# Subsampling starts only at sizes that take minutes under emulation.
test(
  'many_rows',
  executable('test_many_rows', 'test_many_rows.c', dependencies: test_support_dep),
  suite: ['models', 'exhaustive'],
  timeout: 600,
)
