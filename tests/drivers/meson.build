if get_option('examples')
  test('apc_example', find_program('apc.sh'), args: apc_example, suite: 'drivers')
  test('apc_mpi', find_program('apc_mpi.sh'), args: apc_mpi_example, suite: 'drivers', timeout: 300)
endif
