# The etcd operator with a three-member cluster, on OKD 3.11. The add-on also works with kubernetesVersion "1.17".
#   cp examples/Pulumi.etcd.yaml . && scripts/lab up --stack etcd
# See docs/guides/addons/etcd.md. The real operator has never been run with this program.
config:
  okd-lab:distribution: okd
  okd-lab:domain: etcd.test
  okd-lab:network:
    cidr: 192.168.130.0/24
  okd-lab:addons:
    etcd:
      size: 3
      version: 3.2.13
