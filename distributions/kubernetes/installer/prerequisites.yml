# Tasks are few and large here, since each costs an emulated guest ten seconds.
- name: Prerequisites
  hosts: all
  tasks:
    - name: Check name, route and container runtime
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('file', 'check.sh') }}", check, "{{ inventory_hostname }}"]
      changed_when: false
