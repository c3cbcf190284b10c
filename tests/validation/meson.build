suites = {'validation': files('test_validation.c')}
