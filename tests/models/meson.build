suites = {
  'densities': files('test_densities.c'),
  'codings': files('test_codings.c'),
  'regression': files('test_regression.c'),
  'recovery': files('test_recovery.c'),
  'references': files('test_references.c'),
  'classics': files('test_classics.c'),
}

# These take minutes under emulation.
foreach name : ['features', 'many_rows']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: test_support_dep)
  test(name, program, suite: ['models', 'exhaustive'], timeout: 600)
endforeach
