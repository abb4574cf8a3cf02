# KubeSphere 2.1.1, from your own copy of its images. Untried on real images: see docs/addons/kubesphere.md.
#   cp examples/Pulumi.kubesphere.yaml . && scripts/lab up --stack kubesphere
config:
  okd-lab:distribution: kubernetes
  okd-lab:kubernetesVersion: "1.17"
  okd-lab:domain: kubesphere.test
  okd-lab:network:
    cidr: 192.168.121.0/24
  okd-lab:machine:
    cpus: 2
    memory: 4GiB
    disk: 30GiB
  okd-lab:nodes:
    master01: { role: master }
    node01: { role: worker }
    node02: { role: worker }
  okd-lab:addons:
    kubesphere:
      archive: ~/kubesphere-2.1.1.tar
      # Or, in its place:
      # registry: http://registry.example.com:5000
