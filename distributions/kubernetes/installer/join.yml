- name: Node Join
  hosts: workers
  vars_files: [version.yml]
  tasks:
    - name: Make a join token
      ansible.builtin.raw: kubeadm token create --ttl 30m --print-join-command
      delegate_to: "{{ groups.masters[0] }}"
      run_once: true
      register: invitation
      no_log: true

    - name: Join the cluster
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('file', 'join.sh') }}", join, "{{ inventory_hostname }}"]
        stdin: "{{ lookup('template', 'join.yml.j2') }}"
