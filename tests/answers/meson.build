foreach question : [
  'apc',
  'dataset',
  'impute',
  'km',
  'likelihood',
  'loo',
  'pieces',
  'predictive',
  'priors',
  'simulate',
  'split',
  'thinning',
  'unseen',
  'waits',
]
  suites += {'answers_' + question: files('test_' + question + '.c', 'definition.c', 'study.c')}
endforeach
