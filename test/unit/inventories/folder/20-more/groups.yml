nodes:
  children:
    masters:
  hosts:
    node1:
