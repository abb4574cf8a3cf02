- name: Node Join
  hosts: workers
  vars_files: [version.yml]
  tasks:
    - name: Make a join token
      ansible.builtin.raw: kubeadm token create --ttl 1h --print-join-command
      delegate_to: "{{ groups.masters[0] }}"
      run_once: true
      register: invitation
      no_log: true

    - name: Join the cluster
      ansible.builtin.command:
        argv: [bash, -s]
        stdin: "{{ lookup('template', 'join.sh.j2') }}"
