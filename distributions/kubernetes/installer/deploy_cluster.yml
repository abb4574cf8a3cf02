- name: Master Install
  hosts: masters
  tasks:
    - name: Start the control plane
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('file', 'init.sh') }}"]
        stdin: "{{ lookup('template', 'kubeadm.yml.j2') }}"

- import_playbook: join.yml
