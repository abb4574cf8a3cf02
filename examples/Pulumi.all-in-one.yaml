# One machine that is master, router and compute node at once.
#   cp examples/Pulumi.all-in-one.yaml . && scripts/lab up --stack all-in-one
config:
  okd-lab:domain: one.test
  okd-lab:network:
    cidr: 192.168.126.0/24
  okd-lab:nodes:
    master01: { role: master, cpus: 4, memory: 12GiB }
