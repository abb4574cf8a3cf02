- name: Hosted Install
  hosts: masters
  any_errors_fatal: true
  tasks:
    - name: Set Hosted install 'In Progress'
      debug: { msg: Hosted Install }
    # Like the real roles, it passes whether or not the router rolls out.
    - name: Create the router, the registry and the consoles
      command: python3 {{ playbook_dir }}/../../files/hosted.py {{ openshift_master_default_subdomain }} {{ stand_in_router | default('running') }}
