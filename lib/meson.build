private_includes = include_directories('.')
library_deps = [
  dependency('gsl'),
  dependency('sleef'),
  dependency('iconv'),
  dependency('libutf8proc'),
  cc.find_library('csv', has_headers: 'csv.h'),
  math_dep,
  threads_dep,
]
cc.has_header('Random123/philox.h', required: true)

# Each folder adds its files. A folder uses only those of earlier lines.
sources = []
foreach layer : [
  ['core'],
  ['table', 'kernels'],
  ['dataset', 'density', 'draws'],
  ['models', 'simulate', 'nuts', 'apc'],
  ['fit', 'nonparametric'],
  ['estimands', 'checks', 'loo'],
  ['calibration'],
]
  foreach folder : layer
    subdir(folder)
  endforeach
endforeach

version_script = meson.current_source_dir() / 'bayescat.map'
libbayescat = library(
  'bayescat',
  sources,
  objects: kernel_objects,
  c_args: '-fno-math-errno',
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

bayescat_dep = declare_dependency(link_with: libbayescat, include_directories: public_includes)
meson.override_dependency('bayescat', bayescat_dep)

# Tests and benchmarks reach hidden symbols by linking the objects themselves.
bayescat_internal_dep = declare_dependency(
  link_with: static_library(
    'bayescat_internal',
    objects: libbayescat.extract_all_objects(recursive: true),
    build_by_default: false,
  ),
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
)

import('pkgconfig').generate(libbayescat, description: 'Bayesian analysis of waiting times')
foreach name : ['bayescat-config.cmake', 'bayescat-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'libdir': get_option('prefix') / get_option('libdir'),
      'includedir': get_option('prefix') / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake' / 'bayescat',
  )
endforeach
