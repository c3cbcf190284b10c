public_includes = include_directories('.')
install_subdir('bayescat', install_dir: get_option('includedir'))
