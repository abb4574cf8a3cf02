# Three masters behind a load balancer, an infra node and a worker. It needs 41 GiB of memory.
#   cp examples/Pulumi.three-masters.yaml . && scripts/lab up --stack three-masters
# See docs/guides/shapes.md. This shape has never been installed on real VMs.
config:
  okd-lab:domain: three.test
  okd-lab:network:
    cidr: 192.168.127.0/24
  okd-lab:nodes:
    master01: { role: master }
    master02: { role: master }
    master03: { role: master }
    lb01: { role: lb, cpus: 1, memory: 1GiB }
    infra01: { role: infra }
    node01: { role: worker }
