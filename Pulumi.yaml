name: okd-lab
description: An OKD 3.11 lab on libvirt
main: index.ts
runtime: nodejs
plugins:
  providers:
    - name: okd-lab
      path: provider
