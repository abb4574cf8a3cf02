group_file: OSEv3
later_file: first
child_file: OSEv3
