sources += files('draws.c')
