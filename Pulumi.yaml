name: okd-lab
description: An OKD 3.11 lab on libvirt
main: index.ts
runtime:
  name: nodejs
  options:
    tsconfig: tsconfig.pulumi.json
plugins:
  providers:
    - name: okd-lab
      path: provider
