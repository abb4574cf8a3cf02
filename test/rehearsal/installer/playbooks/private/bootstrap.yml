- name: Node Bootstrap Preparation
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set Node Bootstrap Preparation 'In Progress'
      debug: { msg: Node Bootstrap Preparation }

- name: etcd Install
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set etcd install 'In Progress'
      debug: { msg: etcd Install }
