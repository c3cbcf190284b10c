project(
  'bayescat',
  'c',
  version: '0.2.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
  ),
  language: 'c',
)

math_dep = cc.find_library('m')
threads_dep = dependency('threads')

subdir('include')
subdir('lib')

if get_option('examples') and not meson.is_subproject()
  subdir('examples')
endif

check_dep = dependency('check', required: get_option('tests'))
if check_dep.found() and not meson.is_subproject()
  subdir('tests')
endif

if get_option('benchmarks')
  subdir('tests/bench')
endif
