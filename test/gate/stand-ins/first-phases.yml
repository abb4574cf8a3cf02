# The installer's first two phases, and then the console's address and a variable as it has read them.
- import_playbook: "/opt/okd-lab/installer/playbooks/init/main.yml"
  vars:
    l_prereq_check_hosts: oo_nodes_to_config

- import_playbook: "/opt/okd-lab/installer/playbooks/openshift-checks/private/install.yml"

- hosts: oo_first_master
  roles:
    - openshift_facts
  tasks:
    - openshift_facts:
        role: master
        system_facts: "{{ vars_openshift_facts_system_facts }}"
        local_facts:
          cluster_hostname: "{{ openshift_master_cluster_hostname | default(None) }}"
          cluster_public_hostname: "{{ openshift_master_cluster_public_hostname | default(None) }}"
    - debug:
        msg: "console {{ openshift.master.public_console_url }}"
    - debug:
        msg: "note {{ note | default('') }}"
