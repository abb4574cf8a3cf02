name: okd-lab
description: An OKD 3.11 lab on libvirt
main: index.ts
runtime:
  name: nodejs
  options:
    # tsx runs the sources without type-checking them at every start.
    typescript: false
    nodeargs: --require tsx/cjs
plugins:
  providers:
    - name: okd-lab
      path: provider
