# The installer's first two phases, and then the image names that its later ones would use.
- import_playbook: "{{ lookup('env', 'OPENSHIFT_ANSIBLE_DIR') }}/playbooks/init/main.yml"
  vars:
    l_prereq_check_hosts: oo_nodes_to_config

- import_playbook: "{{ lookup('env', 'OPENSHIFT_ANSIBLE_DIR') }}/playbooks/openshift-checks/private/install.yml"

- hosts: oo_first_master
  vars:
    catalog: "{{ openshift_enable_service_catalog | default(true) | bool }}"
    # A role, whether it runs, and its variables that name images.
    parts:
      - [openshift_facts, true, [osn_image, openshift_facts_pod_image, openshift_facts_control_plane_image]]
      - [openshift_control_plane, true, [openshift_volume_recycler_image]]
      - [etcd, true, [etcd_image]]
      - [openshift_hosted, true, [openshift_hosted_router_registryurl, openshift_hosted_registry_registryurl]]
      - [
          cockpit-ui,
          "{{ openshift_hosted_manage_registry_console | default(true) }}",
          [openshift_cockpit_deployer_image],
        ]
      - [openshift_web_console, true, [openshift_web_console_image]]
      - [openshift_console, true, [openshift_console_image_name]]
      - [metrics_server, "{{ openshift_metrics_server_install | default(false) }}", [openshift_metrics_server_image]]
      - [openshift_service_catalog, "{{ catalog }}", [openshift_service_catalog_image]]
      - [template_service_broker, "{{ catalog }}", [template_service_broker_image]]
      - [ansible_service_broker, "{{ catalog }}", [ansible_service_broker_image]]
      - - openshift_cluster_monitoring_operator
        - "{{ openshift_cluster_monitoring_operator_install | default(true) }}"
        - "{{ query('varnames', '^openshift_cluster_monitoring_operator_(.*_)?(image|repo)$') }}"
  roles:
    - openshift_facts
    # A skipped role still loads its defaults.
    - { role: openshift_control_plane, when: false }
    - { role: etcd, when: false }
    - { role: openshift_hosted, when: false }
    - { role: cockpit-ui, when: false }
    - { role: openshift_web_console, when: false }
    - { role: openshift_console, when: false }
    - { role: metrics_server, when: false }
    - { role: openshift_service_catalog, when: false }
    - { role: template_service_broker, when: false }
    - { role: ansible_service_broker, when: false }
    - { role: openshift_cluster_monitoring_operator, when: false }
  tasks:
    - debug:
        msg: "resolved {{ query('vars', *item[2]) | join(' ') }}"
      loop: "{{ parts }}"
      loop_control: { label: "{{ item[0] }}" }
      when: item[1] | bool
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
