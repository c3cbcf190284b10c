sources += files(
  'cgroup.c',
  'control.c',
  'distinct.c',
  'error.c',
  'linalg.c',
  'memory.c',
  'order.c',
  'parallel.c',
  'random.c',
  'sort.c',
  'special.c',
  'text.c',
)
