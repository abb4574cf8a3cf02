# A small cluster with a registry to push to: see docs/guides/addons/registry.md.
#   cp examples/Pulumi.registry.yaml . && scripts/lab up --stack registry
config:
  okd-lab:distribution: kubernetes
  okd-lab:domain: registry.test
  okd-lab:network:
    cidr: 192.168.132.0/24
  okd-lab:machine: { cpus: 2, memory: 3GiB, disk: 20GiB }
  okd-lab:addons:
    registry: true
