sources += files(
  'derive.c',
  'diagnose.c',
  'estimate.c',
  'sampler.c',
  'series.c',
  'stan_csv.c',
  'stan_names.c',
  'store.c',
  'summary.c',
  'tables.c',
)
