- import_playbook: private/init.yml

- name: Check every host as the real installer does
  hosts: OSEv3
  tasks:
    - name: Check names, NetworkManager and Docker
      args:
        stdin: "{{ note | default('') }}"
      shell: |
        cat >/root/note
        # The real installer shows its secrets when a task fails.
        if [ -e /root/full ]; then
          echo '{{ openshift_http_proxy }} {{ oreg_auth_password }}: write /var/lib/origin: no space left on device' >&2
          exit 1
        fi
        set -ex
        # The real one starts a firewall that the install opens only later.
        for port in '-p tcp --dport 10250' '-p udp --dport 4789'; do
          iptables -A INPUT $port -j REJECT --reject-with icmp-host-prohibited
        done
        [ "$(hostname) $(hostname -f)" = "{{ inventory_hostname }} {{ inventory_hostname }}" ]
        systemctl is-active NetworkManager docker
        [ "$(id -u)" = 0 ]
        [ -s {{ openshift_node_dnsmasq_additional_config_file }} ]
