folder_header = configuration_data()
folder_header.set_quoted('PEERS_FOLDER', meson.current_source_dir())
suites = {'r': [files('test_r.c'), configure_file(output: 'folder.h', configuration: folder_header)]}
