if get_option('examples')
  foreach name : ['groups', 'regression', 'baselines', 'files', 'labels', 'refusals', 'outputs']
    test(
      'survival_' + name,
      find_program('survival.sh'),
      args: [survival_example, name],
      suite: 'drivers',
      timeout: 300,
    )
  endforeach
  foreach name : ['models', 'rows', 'labels', 'paths']
    test(
      'cases_' + name,
      find_program('cases.sh'),
      args: [survival_example, name],
      suite: 'drivers',
      timeout: 300,
    )
  endforeach
  foreach name : ['own_files', 'changed_files', 'input', 'reruns', 'interruptions', 'at_once']
    test(
      'folder_' + name,
      find_program('folder.sh'),
      args: [survival_example, name],
      suite: 'drivers',
      timeout: 300,
    )
  endforeach
  foreach name : ['simulated', 'austin']
    test(
      'cats_' + name,
      find_program('cats.sh'),
      args: [cats_example, name],
      suite: 'drivers',
      timeout: 600,
    )
  endforeach
  foreach name : ['answers', 'labels', 'many_rows', 'refusals']
    test(
      'predict_' + name,
      find_program('predict.sh'),
      args: [predict_example, name, survival_example],
      suite: 'drivers',
      timeout: 300,
    )
  endforeach
  test('custom_density', find_program('custom_density.sh'), args: custom_density_example, suite: 'drivers')
  test('apc_example', find_program('apc.sh'), args: apc_example, suite: 'drivers')
  test('apc_mpi', find_program('apc_mpi.sh'), args: apc_mpi_example, suite: 'drivers', timeout: 300)
endif
