suites += {'posteriors': files('test_posteriors.c')}
suites += {'density': files('test_density.c')}
suites += {'blocks': files('test_blocks.c', '../nuts/targets.c')}
suites += {'callback_mistakes': files('test_mistakes.c')}
