# Each of these is NAME.c, built as tests/bench/NAME.
foreach name : [
  'fit',
  'diagnostics',
  'kaplan_meier',
  'checks',
  'apc_fit',
  'pieces',
  'read_csv',
  'regression',
  'scoring',
]
  executable(name, name + '.c', dependencies: bayescat_internal_dep)
endforeach

executable(
  'many_rows',
  'many_rows.c',
  '../support/cohort.c',
  include_directories: include_directories('..'),
  dependencies: bayescat_internal_dep,
)

executable(
  'apc',
  'apc.c',
  c_args: ['-march=native', '-ffp-contract=fast'],
  dependencies: bayescat_internal_dep,
)

shared_module(
  'apc_predictor',
  'apc_predictor.c',
  c_args: '-Wno-missing-prototypes',
  include_directories: public_includes,
)

shared_module(
  'target',
  'samplers/target.c',
  'samplers/applied/catalogue.c',
  'samplers/applied/groups.c',
  'samplers/applied/parts.c',
  'samplers/applied/series.c',
  'samplers/applied/shrinkage.c',
  '../nuts/deceptive.c',
  '../support/posteriors.c',
  objects: libbayescat.extract_all_objects(recursive: true),
  c_args: '-Wno-missing-prototypes',
  include_directories: [public_includes, private_includes, include_directories('..')],
  dependencies: library_deps,
)
