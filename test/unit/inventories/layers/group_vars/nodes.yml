child_file: nodes
host_line: nodes
