studies = files('definition.c', 'study.c')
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
  'unseen',
  'waits',
]
  suites += {'answers_' + question: [files('test_' + question + '.c'), studies]}
endforeach

# Thinning starts only at sizes that take a minute under emulation.
test(
  'answers_thinning',
  executable('test_answers_thinning', 'test_thinning.c', studies, dependencies: test_support_dep),
  suite: ['answers', 'exhaustive'],
  timeout: 600,
)
