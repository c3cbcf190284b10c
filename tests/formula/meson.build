suites = {'formula': files('test_formula.c')}
