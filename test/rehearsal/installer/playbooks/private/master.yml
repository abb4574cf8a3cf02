- name: Master Install
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set Master install 'In Progress'
      debug: { msg: Master Install }
    - name: Land named certificates
      copy: { src: "{{ item.keyfile }}", dest: /etc/origin/named_certificates/, mode: "0600" }
      with_items: "{{ openshift_master_named_certificates | default([]) }}"
    - name: Wait for all control plane pods to come up and become ready
      command: bash {{ playbook_dir }}/../../files/master.sh {{ inventory_hostname }} {{ openshift_master_manage_htpasswd | default(true) }}
