# The master on one machine and the workers on another, on a bridge that both have. Change the names and the range.
#   cp examples/Pulumi.two-hosts.yaml . && scripts/lab up --stack two-hosts
config:
  okd-lab:domain: two.test
  okd-lab:libvirtUri: qemu+ssh://left.example.com/system
  okd-lab:network:
    bridge: br0
    cidr: 192.168.1.0/24
  okd-lab:nodes:
    master01: { role: master, address: 192.168.1.50 }
    node01: { address: 192.168.1.51, libvirtUri: qemu+ssh://right.example.com/system }
    node02: { address: 192.168.1.52, libvirtUri: qemu+ssh://right.example.com/system }
