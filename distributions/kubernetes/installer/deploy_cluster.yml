- name: Master Install
  hosts: masters
  vars_files: [version.yml]
  tasks:
    - name: Start the control plane
      ansible.builtin.command:
        argv: [bash, -c, "{{ lookup('file', 'init.sh') }}", init, "{{ kubeadm_api }}"]
        stdin: "{{ lookup('template', 'kubeadm-' + kubeadm_api + '.yml.j2') }}"

- import_playbook: join.yml
