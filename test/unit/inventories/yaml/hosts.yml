---
all:
  vars:
    ansible_user: centos
  children:
    OSEv3:
      vars:
        openshift_release: "3.11"
        openshift_use_crio: no
        answer: n
        mode: 0644
        window: 1:30
        since: 2019-03-01
        account: 123456789012345678901
        openshift_master_identity_providers: [{
        'name': 'htpasswd', 'kind': 'HTPasswdPasswordIdentityProvider'
        }]
        log_format: !unsafe "{{.Name}}"
        repeated: first
        repeated: last
      children:
        masters:
          hosts:
            master.example.com: ""
        etcd:
          hosts: master.example.com
        nodes:
          children: { masters: }
          hosts:
            infra.example.com: &infra
              openshift_node_group_name: node-config-infra
              openshift_schedulable: on
            node[1:2].example.com:
              <<: *infra
              openshift_node_group_name: node-config-compute
