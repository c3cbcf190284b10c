sources += files('features.c', 'from_draws.c', 'index.c', 'inputs.c', 'scorer.c', 'table.c')
kernel_sources += files('index_kernels.c')
