project(
  'bayescat',
  'c',
  version: '0.2.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=1.0',
  # c2x is this Meson's name for C23.
  default_options: ['c_std=c2x', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

cc = meson.get_compiler('c')
if not cc.version().version_compare(cc.get_id() == 'clang' ? '>=22' : '>=16')
  error('bayescat needs GCC 16 or Clang 22, and CC is', cc.get_id(), cc.version())
endif
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wno-enum-float-conversion', # An enum without a name is a list of constants.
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
