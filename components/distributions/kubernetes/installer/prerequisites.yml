# Tasks are few and large here, since each costs an emulated guest ten seconds. Half of that is Python's, which raw spares.
- name: Prerequisites
  hosts: all
  vars_files: [version.yml]
  tasks:
    - name: Check name, route and container runtime
      ansible.builtin.raw: "{{ ['bash', '-c', lookup('file', 'check.sh'), 'check', inventory_hostname, runtime] | map('quote') | join(' ') }}"
      changed_when: false
