sources += files('closed_form.c', 'curves.c', 'posterior.c')
kernel_sources += files('quadrature.c')
