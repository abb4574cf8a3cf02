- name: Hosted Install
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set Hosted install 'In Progress'
      debug: { msg: Hosted Install }
