suites = {'core': files('test_core.c'), 'sort': files('test_sort.c')}
