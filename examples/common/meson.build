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
    'cells.c',
    'figure.c',
    'folder.c',
    'plot_chains.c',
    'plot_curves.c',
    'plot_effects.c',
    'program.c',
    'report.c',
    'results.c',
    'sections.c',
    configure_file(input: 'assets.c.in', output: 'assets.c', configuration: assets),
    dependencies: [bayescat_built_in_dep, dependency('zlib')],
  ),
  dependencies: [bayescat_built_in_dep, math_dep],
)
