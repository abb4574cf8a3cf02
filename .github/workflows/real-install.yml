name: real install
on: workflow_dispatch
permissions:
  contents: read

jobs:
  all-in-one:
    # A public repository's runner has KVM and 16 GB. A private one's is too small: choose a larger one.
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    defaults:
      run:
        shell: sudo -E bash -eo pipefail {0}
    env:
      OKD_LAB_HOME: /mnt/okd-lab/home
      OKD_LAB_CACHE: /mnt/okd-lab/cache
      LIBVIRT_DEFAULT_URI: qemu:///system
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Make room, and install libvirt
        run: |
          grep -qwE 'vmx|svm' /proc/cpuinfo || { echo '::error::This runner has no KVM.' && exit 1; }
          rm -rf /usr/local/lib/android /usr/share/dotnet /opt/ghc
          apt-get update
          apt-get install -y libvirt-daemon-system qemu-system-x86
          cp examples/Pulumi.all-in-one.yaml .
          mkdir logs
      - name: Install OKD
        run: scripts/lab up --stack all-in-one --yes --skip-preview 2>&1 | tee logs/up.log
      - name: Log in with the password
        run: |
          scripts/lab render hosts --stack all-in-one >>/etc/hosts
          eval "$(scripts/lab env --stack all-in-one)"
          export KUBECONFIG=$RUNNER_TEMP/kubeconfig
          pulumi stack output caCertificate >logs/ca.crt
          pulumi stack output adminPassword --show-secrets |
            oc login "$(pulumi stack output apiUrl)" --username admin --certificate-authority logs/ca.crt
          oc get nodes,pods --all-namespaces -o wide | tee logs/cluster.txt
      - name: Collect the logs
        if: always()
        run: |
          scripts/lab logs --stack all-in-one >logs/install.log 2>&1 || true
          scripts/lab ssh --stack all-in-one master01 -- sudo journalctl --no-pager >logs/journal.log 2>&1 || true
          scripts/lab support --stack all-in-one --output logs/support.tar.gz || true
          install -m 644 /var/log/libvirt/qemu/okd-lab-* logs/ || true
      - name: Destroy, and see that nothing is left
        if: always()
        run: |
          scripts/lab destroy --stack all-in-one --yes --skip-preview 2>&1 | tee logs/destroy.log
          left=$(for list in list net-list pool-list; do virsh "$list" --all --name; done)
          if grep okd-lab <<<"$left"; then exit 1; fi
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        if: always()
        with:
          name: logs
          path: logs
