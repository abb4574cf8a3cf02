# A small cluster with a default StorageClass: see docs/guides/addons/nfs.md.
#   cp examples/Pulumi.nfs.yaml . && scripts/lab up --stack nfs
config:
  okd-lab:distribution: kubernetes
  okd-lab:domain: nfs.test
  okd-lab:network:
    cidr: 192.168.131.0/24
  okd-lab:machine: { cpus: 2, memory: 3GiB, disk: 20GiB }
  okd-lab:addons:
    nfs: { volumes: 5 }
