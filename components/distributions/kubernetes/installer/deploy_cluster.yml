- name: Master Install
  hosts: masters
  vars_files: [version.yml]
  tasks:
    # Scripts go by standard input: Ansible would print an argument in full with every failure.
    - name: Start the control plane
      ansible.builtin.command:
        argv: [bash, -s]
        stdin: "{{ lookup('template', 'init.sh.j2') }}"

- import_playbook: join.yml
