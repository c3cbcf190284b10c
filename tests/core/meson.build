suites = {
  'core': files('test_core.c'),
  'linalg': files('test_linalg.c'),
  'sort': files('test_sort.c'),
  'cgroup': files('test_cgroup.c'),
}
