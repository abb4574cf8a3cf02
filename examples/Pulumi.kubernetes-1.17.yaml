# Kubernetes 1.17 with Docker, which the etcd and KubeSphere add-ons need. KubeSphere needs more memory than this.
#   cp examples/Pulumi.kubernetes-1.17.yaml . && scripts/lab up --stack kubernetes-1.17
config:
  okd-lab:distribution: kubernetes
  okd-lab:kubernetesVersion: "1.17"
  okd-lab:domain: k117.test
  okd-lab:network:
    cidr: 192.168.117.0/24
  okd-lab:machine:
    cpus: 1
    memory: 2GiB
    disk: 20GiB
  okd-lab:nodes:
    master01: { role: master, cpus: 2, memory: 3GiB }
    node01: { role: worker }
    node02: { role: worker }
