host_file: file
