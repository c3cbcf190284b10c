test_flags = cc.get_supported_arguments('-Wno-conversion', '-Wno-missing-prototypes', '-Wno-format-nonliteral', '-Wno-format-extra-args', '-Wno-vla')
test_support_dep = declare_dependency(
  link_with: static_library(
    'test_support',
    'support/analysis.c',
    'support/cohort.c',
    'support/posteriors.c',
    'support/runner.c',
    'support/tables.c',
    c_args: test_flags,
    dependencies: [check_dep, bayescat_internal_dep],
  ),
  compile_args: test_flags,
  include_directories: include_directories('.'),
  dependencies: [check_dep, bayescat_internal_dep],
)

# Each folder maps the names of its suites to their sources.
foreach folder : [
  'core',
  'table',
  'dataset',
  'density',
  'draws',
  'models',
  'simulate',
  'nuts',
  'apc',
  'workflow',
  'answers',
  'formula',
  'peers',
  'validation',
  'scoring',
  'analysis',
  'embedding',
  'drivers',
]
  suites = {}
  subdir(folder)
  foreach name, suite_sources : suites
    program = executable('test_' + name, suite_sources, dependencies: test_support_dep)
    test(name, program, suite: folder, timeout: 600)
  endforeach
endforeach
