# Each of these is NAME.c, built as tests/bench/NAME.
foreach name : [
  'diagnostics',
]
  executable(name, name + '.c', dependencies: bayescat_internal_dep)
endforeach
