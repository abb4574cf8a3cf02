- name: Node Join
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set Node Join 'In Progress'
      debug: { msg: Node Join }
    - name: Register the nodes
      command: bash {{ playbook_dir }}/../../files/register.sh {{ groups.new_nodes | default(groups.nodes) | join(' ') }}
