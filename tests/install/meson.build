# A project of its own, which .ci/install builds with bayescat as a subproject.
project('host', 'c')
executable('fit_cats', 'fit_cats.c', dependencies: dependency('bayescat'))
