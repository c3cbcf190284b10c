sources += files(
  'diagnose.c',
  'draws.c',
  'estimate.c',
  'sampler.c',
  'series.c',
  'stan_csv.c',
  'stan_names.c',
  'summary.c',
  'tables.c',
)
