- import_playbook: ../private/init.yml

- name: Reach the new nodes
  hosts: new_nodes
  tasks:
    - name: Check name and Docker
      shell: '[ "$(hostname)" = {{ inventory_hostname }} ] && systemctl is-active docker'

- import_playbook: ../private/join.yml
