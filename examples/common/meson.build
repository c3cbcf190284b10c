assets = configuration_data()
foreach name : ['page.css', 'style.gp', 'curves.gp', 'intervals.gp']
  content = import('fs').read('assets' / name)
  assets.set(
    name.underscorify(),
    content.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n'),
  )
endforeach

driver_dep = declare_dependency(
  link_with: static_library(
    'driver',
    'analysis.c',
    'cells.c',
    'figure.c',
    'findings.c',
    'folder.c',
    'plots.c',
    'program.c',
    'report.c',
    configure_file(input: 'assets.c.in', output: 'assets.c', configuration: assets),
    dependencies: bayescat_dep,
  ),
  dependencies: [bayescat_dep, math_dep],
)
