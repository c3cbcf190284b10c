scenario_sources = files('inputs.c', 'scenarios_general.c', 'scenarios_models.c', 'trial.c')
suites = {
  'faults': [files('faults.c', 'test_faults.c'), scenario_sources],
  'hosts': [files('test_hosts.c'), scenario_sources],
}

localedef = find_program('localedef', native: true, required: false)
if localedef.found() and import('fs').exists('/usr/share/i18n/locales/tr_TR')
  custom_target(
    output: 'tr_TR',
    command: [localedef, '--inputfile=tr_TR', '--charmap=ISO-8859-9', '@OUTPUT@'],
    build_by_default: true,
  )
  test(
    'locale',
    executable('test_locale', 'test_locale.c', scenario_sources, dependencies: test_support_dep),
    env: {'LOCPATH': meson.current_build_dir()},
    suite: 'embedding',
    timeout: 600,
  )
else
  skip = 'echo "SKIP locale: needs localedef and its sources"; exit 77'
  test('locale', find_program('sh'), args: ['-c', skip], suite: 'embedding')
endif
