suites = {'simulator': files('test_simulator.c')}
