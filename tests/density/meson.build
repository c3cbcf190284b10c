suites += {'posteriors': files('test_posteriors.c')}
