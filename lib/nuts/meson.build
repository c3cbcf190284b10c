sources += files('metric.c', 'run.c', 'settings.c', 'step.c', 'tree.c', 'warmup.c')
