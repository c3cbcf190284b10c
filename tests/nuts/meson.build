suites = {
  'sampler_kernels': files('test_kernels.c'),
  'sampler_exactness': files('test_exactness.c', 'targets.c'),
  'sampler_settings': files('test_settings.c', 'targets.c'),
  'sampler_warmup': files('test_warmup.c', 'targets.c'),
  'sampler_trust': files('test_trust.c', 'deceptive.c', 'targets.c'),
}
