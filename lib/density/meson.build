sources += files('callback.c', 'density.c', 'gradient_check.c', 'start.c')
