# The etcd operator with a three-member cluster, on OKD 3.11. It also fits kubernetesVersion "1.17".
#   cp examples/Pulumi.etcd.yaml . && scripts/lab up --stack etcd
# Its objects have met a real 1.17 API server, but the operator's image has never run: see docs/addons/etcd.md.
config:
  okd-lab:distribution: okd
  okd-lab:domain: etcd.test
  okd-lab:network:
    cidr: 192.168.130.0/24
  okd-lab:addons:
    etcd:
      size: 3
      version: 3.2.13
