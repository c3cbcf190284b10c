private_includes = include_directories('.')
library_deps = [
  dependency('gsl'),
  dependency('sleef'),
  dependency('iconv'),
  dependency('libutf8proc'),
  dependency('libcbor'),
  dependency('zlib'),
  cc.find_library('csv', has_headers: 'csv.h'),
  math_dep,
  threads_dep,
]
cc.has_header('Random123/philox.h', required: true)

# Each folder adds its files. A folder uses only those of earlier lines.
# Those of kernel_sources are compiled once per instruction set; see kernels/vec.h.
sources = []
kernel_sources = []
kernel_arguments = []
foreach layer : [
  ['core'],
  ['table', 'kernels'],
  ['schema', 'density', 'draws', 'baselines'],
  ['dataset', 'spec', 'nuts', 'apc', 'simulate'],
  ['predict', 'nonparametric'],
  ['models'],
  ['fit'],
  ['archive'],
  ['estimands', 'checks', 'formula', 'loo', 'validation'],
  ['calibration', 'scorer'],
  ['analysis'],
]
  foreach folder : layer
    subdir(folder)
  endforeach
endforeach

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mfma'],
  }
endif

kernel_objects = []
foreach name, flags : instruction_sets
  kernel_objects += static_library(
    'kernels_' + name,
    kernel_sources,
    c_pch: 'kernels/pch/intrinsics.h',
    c_args: flags + kernel_arguments + ['-DBCAT_ISA=' + name, '-ffp-contract=fast', '-fno-math-errno'],
    include_directories: [public_includes, private_includes],
    dependencies: library_deps,
    gnu_symbol_visibility: 'hidden',
    pic: true,
    build_by_default: false,
  ).extract_all_objects(recursive: false)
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

# The drivers hold the library's objects, so that they run wherever they are copied or installed.
bayescat_built_in_dep = declare_dependency(
  link_with: static_library(
    'bayescat_internal',
    objects: libbayescat.extract_all_objects(recursive: true),
    dependencies: library_deps,
    build_by_default: false,
  ),
  include_directories: public_includes,
)

# Tests and benchmarks reach hidden symbols in the same way.
bayescat_internal_dep = declare_dependency(
  include_directories: private_includes,
  dependencies: [bayescat_built_in_dep, library_deps],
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
