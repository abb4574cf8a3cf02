# The classic walkthrough: okd.com on libvirt's own `default` network, with every component on.
#   cp examples/Pulumi.classic.yaml . && scripts/lab up --stack classic
config:
  okd-lab:domain: okd.com
  okd-lab:network:
    existing: default
    cidr: 192.168.122.0/24
  okd-lab:nodes:
    master01: { role: master, address: 192.168.122.159 }
    node01: { role: worker, address: 192.168.122.158 }
    node02: { role: worker, address: 192.168.122.160 }
  okd-lab:install:
    components: [monitoring, service-catalog, metrics-server]
