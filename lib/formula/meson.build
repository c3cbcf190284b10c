sources += files(
  'fit_formula.c',
  'formula.c',
  'parser.c',
  'response.c',
  'terms.c',
)
