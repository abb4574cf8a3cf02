# KubeSphere 2.1.1, from your own copy of its images. It has never run on real images.
#   cp examples/Pulumi.kubesphere.yaml . && scripts/lab up --stack kubesphere
# See docs/guides/addons/kubesphere.md.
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
      # Or name a registry that has the images:
      # registry: http://registry.example.com:5000
