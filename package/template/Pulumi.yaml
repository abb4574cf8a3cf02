name: NAME
description: A lab on libvirt
main: index.ts
runtime: nodejs
plugins:
  providers:
    - name: okd-lab
      path: node_modules/okd-lab/provider
