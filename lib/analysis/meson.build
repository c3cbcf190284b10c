sources += files(
  'account.c',
  'analysis.c',
  'answer.c',
  'cells.c',
  'doubts.c',
  'findings.c',
  'headline.c',
  'methods.c',
  'over_time.c',
  'tables.c',
  'time_unit.c',
  'topics.c',
)
