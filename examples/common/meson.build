assets = configuration_data()
foreach name : ['page.css', 'style.gp', 'curves.gp', 'intervals.gp']
  content = import('fs').read('assets' / name)
  assets.set(
    name.underscorify(),
    content.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n'),
  )
endforeach
configure_file(input: 'assets.h.in', output: 'assets.h', configuration: assets)

driver_dep = declare_dependency(
  link_with: static_library(
    'driver',
    'analysis.c',
    'cells.c',
    'figure.c',
    'findings.c',
    'plots.c',
    'program.c',
    'report.c',
    dependencies: bayescat_dep,
  ),
  include_directories: include_directories('.'),
  dependencies: [bayescat_dep, math_dep],
)
