suites += {'posteriors': files('test_posteriors.c')}
suites += {'density': files('test_density.c')}
