# Tasks are few and large here, since each costs an emulated guest ten seconds.
- name: Prerequisites
  hosts: all
  vars_files: [version.yml]
  tasks:
    - name: Check name, route and container runtime
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('file', 'check.sh') }}", check, "{{ inventory_hostname }}", "{{ runtime }}"]
      changed_when: false
