- name: Master Additional Install
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set Master Additional install 'In Progress'
      debug: { msg: Master Additional Install }
