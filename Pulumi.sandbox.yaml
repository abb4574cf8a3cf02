# yaml-language-server: $schema=package/stack.schema.json
# A small kubeadm cluster, built from Debian and conda-forge packages alone.
config:
  okd-lab:distribution: kubernetes
  okd-lab:domain: sandbox.test
  okd-lab:network:
    cidr: 192.168.125.0/24
  okd-lab:machine:
    cpus: 1
    memory: 2GiB
    disk: 20GiB
  okd-lab:nodes:
    master01: { role: master, cpus: 2, memory: 3GiB }
    node01: { role: worker }
    node02: { role: worker }
