- name: Master Install
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set Master install 'In Progress'
      debug: { msg: Master Install }
    - name: Wait for all control plane pods to come up and become ready
      command: bash {{ playbook_dir }}/../../files/master.sh {{ inventory_hostname }} {{ openshift_master_manage_htpasswd | default(true) }}
