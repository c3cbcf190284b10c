foreach question : ['apc', 'impute', 'likelihood', 'loo', 'pieces', 'thinning', 'waits']
  suites += {'answers_' + question: files('test_' + question + '.c', 'definition.c', 'study.c')}
endforeach
