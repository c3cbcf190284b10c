sources += files('isa.c')

# Each of these is compiled once per instruction set; see vec.h.
kernel_sources = files(
  'column_kernels.c',
  'curve_kernels.c',
  'hazard_kernels.c',
  'math_kernels.c',
  'psis_kernels.c',
  'series_kernels.c',
  'pair_kernels.c',
  'sampler_kernels.c',
)

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mfma'],
  }
endif

kernel_objects = []
foreach name, flags : instruction_sets
  kernel_objects += static_library(
    'kernels_' + name,
    kernel_sources,
    c_args: flags + ['-DBCAT_ISA=' + name, '-ffp-contract=fast', '-fno-math-errno'],
    include_directories: [public_includes, private_includes],
    dependencies: library_deps,
    gnu_symbol_visibility: 'hidden',
    pic: true,
    build_by_default: false,
  ).extract_all_objects(recursive: false)
endforeach
