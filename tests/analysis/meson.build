suites = {'account': files('test_account.c')}
