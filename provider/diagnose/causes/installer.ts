import { PULL_CAUSES } from "./registries";
import { FAILED_TASK, not, type Rules } from "./rule";

export const installer = {
  "ansible-version": {
    retry: false,
    meaning: "This version of Ansible does not suit these playbooks.",
    seen: "`Current Ansible version … is not supported`, a filter or action that is unknown, `ansible_module_results`",
    remedy:
      "Use the Ansible in the checkout's requirements.txt: 2.9 at the end of release-3.11, 2.6 for its early tags. " +
      "In a lab, unset `sources.installer`, or let `sources.rpms` offer the Ansible that fits it.",
    signs: [
      [
        "ansible version|ansible must be|version of ansible",
        /not supported|unsupported|must be|or (higher|later|newer)/,
      ],
      ["ansible_version", /assertion|is version|version_compare/, not(/^that:|skip/)],
      [FAILED_TASK, /(check|verify).*ansible.version/],
      ['"ansible_module_results"|ansible_module_results:'],
      ['no filter named|no test named|could not load "', /template|filter|test named/, not(/'(ipaddr|json_query)'/)],
      ["is not a valid attribute for a|no action detected in task|couldn't resolve module/action"],
      ["ansible.builtin.include has been removed|unexpected parameter type in action"],
      ["cannot import name", /unexpected exception|seems to be invalid/],
      ["unsupported parameters for", /module: warn\b/],
      ["cannot import name|no module named", /named '?ansible\.|from 'ansible\.|name '?(string_types|to_bytes|moves)/],
    ],
    // Ansible 2.7.0 skips the tasks that install etcd.
    hints: [["ansible-playbook 2.7.0|ansible 2.7.0|ansible-2.7.0-"], ["found internal 'results' key"]],
    // A plugin that cannot import what it needs takes its filters with it.
    causedBy: ["python-module-missing"],
  },
  "python-module-missing": {
    retry: false,
    meaning: "A Python import fails, on a node or where Ansible runs.",
    seen: "`No module named …`, `Failed to import the required Python library`",
    remedy:
      "Install the module on the machine where the task ran, for the Python that Ansible uses there. OKD's nodes need " +
      "python-ipaddress and PyYAML, so a lab's `sources.rpms` must have them.",
    signs: [
      ["no module named|modulenotfounderror|importerror:", not(/(named|from) '?ansible\./)],
      ["failed to import the required python library"],
      ["failed to import docker|pkg_resources.distributionnotfound|could not import python module"],
      ["python", /(bindings|module|library|package)s? .{0,60}(aren't installed|are needed|is required|is missing)/],
      [
        "requires|required|need to install",
        /python-?\w*-?(netaddr|passlib|jmespath|selinux|semanage)|python's netaddr/,
      ],
      [
        "requires|required|need to install|must be installed",
        /passlib|jmespath|pyopenssl|lib(selinux|semanage)-python/,
      ],
    ],
  },
  "inventory-invalid": {
    retry: false,
    meaning: "The installer rejects the inventory, or a node selector in it matches no node.",
    seen: "`last_checked_var: …`, `didn't match node selector`",
    remedy:
      "Correct the variable that the message names, in `install.variables` or your inventory. Where text follows " +
      "`last_checked_var` and names another variable, that one is meant.",
    signs: [
      ["found removed variables|last_checked_var|openshift_node_group_name must be defined"],
      // Nodes that the selector rules out are no fault as long as others fit it.
      ["match node selector|match pod's node affinity", /0\/(\d+) nodes are available: \1 node\(s\) didn't match/],
      ["matchnodeselector", /0\/(\d+) nodes are available: \1 matchnodes|predicates:+ matchnodeselector \(\d+\)\W*$/],
      ["no schedulable nodes found matching|no schedulable masters found|must also appear in new_nodes"],
      ["detected no new_|requires g_|is no longer supported|no longer used", /inventory|openshift_|_hosts/],
      [
        "openshift_|oreg_",
        /(^|"msg": "|msg: |message: )/,
        /\b(openshift|oreg)_\w+.{0,120}(must (be|not|include|have)|is (required|invalid|not allowed)|not defined)/,
        not(/deprecat/),
      ],
      ["please set openshift_|invalid openshift_|are mutually exclusive,"],
      ["unable to parse|failed to parse", /as an inventory source|with (ini|yaml) plugin/],
      [FAILED_TASK, /variable sanity checks|openshift_sanitize_inventory|evaluate groups - fail/],
      [
        FAILED_TASK,
        /stop if .*(group|etcd hosts|bad hostname|unknown network|non-boolean|ip var|subnet|service.addresses)/,
      ],
    ],
  },
  "health-check-failed": {
    retry: false,
    meaning: "A check before the install failed: memory, CPUs, disk, storage or images.",
    seen: "`One or more checks failed`, `[ERROR NumCPU]`",
    remedy:
      "Raise `machine.memory`, `machine.cpus` or `machine.disk`, or set `allowUndersized` (outside a lab, " +
      "openshift_disable_check). The image check gives no reason: run `skopeo inspect docker://IMAGE` on the node.",
    signs: [
      ["one or more checks failed|required container images are not available|required docker images are not avail"],
      ["below minimum recommended|too far below recommended value|[error numcpu]|[error mem]"],
      ["ansible_memtotal_mb >="],
      [FAILED_TASK, /run health checks|stop if memory is too small/],
    ],
    causedBy: [...PULL_CAUSES, "yum-repo-eol", "yum-transient", "package-not-found", "python-module-missing"],
  },
} satisfies Rules;
