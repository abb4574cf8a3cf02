# What follows from kubernetes_version.
legacy: "{{ kubernetes_version.startswith('v1.17.') }}"
runtime: "{{ 'docker' if legacy else 'containerd' }}"
kubeadm_api: "{{ 'v1beta2' if legacy else 'v1beta4' }}"
# kubeadm 1.17 takes a kernel newer than 5 for an unsupported one.
ignored_checks: "{{ ['NumCPU', 'SystemVerification' if legacy else 'Mem'] }}"
