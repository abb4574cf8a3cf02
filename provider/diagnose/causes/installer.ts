import { ifSeen, inLab, okd } from "../remedy";
import { FAILED_TASK, not, type Rules } from "./rule";

export const installer = {
  "ansible-version": {
    retry: false,
    meaning: "This version of Ansible does not suit these playbooks.",
    seen: "`Current Ansible version … is not supported`, a filter or action that is unknown, `ansible_module_results`",
    remedy: [
      "Use the version of Ansible that the playbooks' requirements.txt names, for example in a virtualenv.",
      okd("That is 2.9 at the end of release-3.11, and 2.6 for its early tags."),
      ifSeen(
        /filter named '\w*oo_/,
        "That filter is the playbooks' own, so also run them from a whole checkout, with its ansible.cfg.",
      ),
      inLab(okd("Unset `sources.installer`, or let `sources.rpms` offer the Ansible that fits it.")),
    ],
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
    remedy: [
      "Install the module on the machine where the task ran, for the Python that Ansible uses there. A filter or a plugin runs where Ansible does.",
      okd(ifSeen(/ipaddress|yaml/, "The nodes need python-ipaddress and PyYAML.")),
      inLab(okd("`sources.rpms` must have its package.")),
    ],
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
    remedy: [
      "Correct in the inventory what the message names.",
      ifSeen(/last_checked_var/, "Where the text after `last_checked_var` names another variable, that one is meant."),
      ifSeen(
        /resolve hostname \S*=/,
        "A line that starts with a variable has lost its host's name, often to an empty shell variable.",
      ),
      ifSeen(/node ?selector|node affinity/, "A selector must match the labels of a schedulable node."),
      "`ansible-inventory -i INVENTORY --list` shows how Ansible reads the file.",
      inLab(okd("The variables come from `install.variables`.")),
    ],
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
      ["could not resolve hostname", /resolve hostname \S*=/],
      ["please specify one with openshift_|please run playbooks/openshift-master/scaleup.yml"],
      ["has no attribute", /attribute '(oo_first_master|oo_first_etcd|k8s.cluster|kube.(master|node|control.plane))'/],
      ['"assertion": "groups.|assertion: groups.'],
      ["unable to parse|failed to parse", /as an inventory source|with (ini|yaml) plugin/],
      [FAILED_TASK, /variable sanity checks|openshift_sanitize_inventory|evaluate groups - fail/],
      [
        FAILED_TASK,
        /stop if .*(group|etcd hosts|bad hostname|unknown network|non-boolean|ip var|subnet|service.addresses)/,
      ],
    ],
  },
  "installer-checkout-wrong": {
    retry: false,
    meaning:
      "A playbook or a role is not where it is looked for: the folder or the branch is wrong, or the checkout is not whole.",
    seen: "`the playbook: … could not be found`, `the role '…' was not found`",
    remedy: [
      "Check the path from the folder that you run in, and the branch with `git status`. A copy of the checkout must keep its symbolic links, and roles from a requirements file must be installed.",
      ifSeen(
        /deploy_cluster|prerequisites|\/byo\/|openshift/,
        "For OKD 3.11 the branch is release-3.11, and the playbooks are playbooks/prerequisites.yml and playbooks/deploy_cluster.yml.",
      ),
      inLab(okd("`sources.installer` names the checkout.")),
    ],
    signs: [
      ["the playbook: ", /could not be found|does not appear to be a file/],
      ["the role '", /' was not found in/],
      ["unable to retrieve file contents|could not find specified file in role"],
    ],
  },
} satisfies Rules;
