- import_playbook: private/init.yml

- name: Check every host as the real installer does
  hosts: OSEv3
  tasks:
    - name: Check names, NetworkManager and Docker
      shell: |
        set -ex
        [ "$(hostname) $(hostname -f)" = "{{ inventory_hostname }} {{ inventory_hostname }}" ]
        systemctl is-active NetworkManager docker
        [ "$(id -u)" = 0 ]
        [ -s {{ openshift_node_dnsmasq_additional_config_file }} ]
