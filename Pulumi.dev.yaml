# yaml-language-server: $schema=package/stack.schema.json
# OKD 3.11 on three CentOS 7 machines. Every key is optional: see docs/reference/configuration.md.
config:
  okd-lab:distribution: okd
  okd-lab:domain: okd.test
  okd-lab:network:
    cidr: 192.168.123.0/24
  okd-lab:machine:
    cpus: 2
    memory: 8GiB
    disk: 60GiB
  okd-lab:nodes:
    master01: { role: master, address: 192.168.123.159 }
    node01: { role: worker, address: 192.168.123.158 }
    node02: { role: worker, address: 192.168.123.160 }
