sources += files('callback.c', 'density.c', 'start.c')
