suites = {'dataset': files('test_dataset.c')}
