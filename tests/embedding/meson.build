scenarios = static_library(
  'scenarios',
  ['inputs.c', 'scenarios.c', 'scenarios_general.c', 'scenarios_models.c', 'trial.c'],
  dependencies: test_support_dep.partial_dependency(compile_args: true, includes: true),
)
programs = {}
foreach name, own_sources : {'faults': ['faults.c'], 'hosts': [], 'locale': []}
  programs += {
    name: executable(
      'test_' + name,
      ['test_' + name + '.c', own_sources],
      link_whole: scenarios,
      dependencies: test_support_dep,
    ),
  }
endforeach

# The longest suite starts first.
test('faults', programs['faults'], suite: ['embedding', 'exhaustive'], priority: 1, timeout: 1200)
test('hosts', programs['hosts'], suite: 'embedding', timeout: 600)

localedef = find_program('localedef', native: true, required: false)
if localedef.found() and import('fs').exists('/usr/share/i18n/locales/tr_TR')
  turkish = custom_target(
    output: 'tr_TR',
    command: [localedef, '--inputfile=tr_TR', '--charmap=ISO-8859-9', '@OUTPUT@'],
  )
  locales = {'LOCPATH': meson.current_build_dir()}
  test('locale', programs['locale'], env: locales, depends: turkish, suite: ['embedding', 'locales'], timeout: 600)
else
  skip = 'echo "SKIP locale: needs localedef and its sources"; exit 77'
  test('locale', find_program('sh'), args: ['-c', skip], suite: 'embedding')
endif
