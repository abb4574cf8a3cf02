- name: Initialization
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set install initialization 'In Progress'
      debug: { msg: Initialization }
