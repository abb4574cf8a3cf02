# A small cluster with a default StorageClass: see docs/addons/nfs.md.
#   cp examples/Pulumi.nfs.yaml . && scripts/lab up --stack nfs
# The pool has run on a real sandbox. The dynamic provisioner has met only an API server, and OKD nothing.
config:
  okd-lab:distribution: kubernetes
  okd-lab:domain: nfs.test
  okd-lab:network:
    cidr: 192.168.131.0/24
  okd-lab:machine: { cpus: 2, memory: 3GiB, disk: 20GiB }
  okd-lab:addons:
    nfs: { volumes: 5 }
