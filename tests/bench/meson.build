# Each of these is NAME.c, built as tests/bench/NAME.
foreach name : [
  'diagnostics',
  'kaplan_meier',
  'checks',
  'apc_accuracy',
  'read_csv',
]
  executable(name, name + '.c', dependencies: bayescat_internal_dep)
endforeach

executable(
  'apc',
  'apc.c',
  c_args: ['-march=native', '-ffp-contract=fast'],
  dependencies: bayescat_internal_dep,
)
