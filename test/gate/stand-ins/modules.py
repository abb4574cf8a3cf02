"""Stand-ins for the Ansible modules that need CentOS or a cluster. Each takes the arguments and gives the result."""

import glob
import json
import os

import cluster
import oc
from asked import note

PROJECT_RANGES = {f"openshift.io/sa.scc.{name}": "1000/10" for name in ("supplemental-groups", "uid-range", "mcs")}


def invented(host):
    return json.load(open("/shared/hosts.json"))[host]


def setup(_arguments):
    paths = glob.glob("/etc/ansible/facts.d/*.fact")
    local = {os.path.basename(path)[: -len(".fact")]: json.load(open(path)) for path in paths}
    return {"ansible_facts": {**invented(os.environ["HOST"])["facts"], "ansible_local": local, "module_setup": True}}


def yum(arguments):
    names = arguments["name"]
    if arguments.get("state", "present") != "absent":
        for name in (",".join(names) if isinstance(names, list) else names).split(","):
            if name.strip():
                note("package", name.strip())
    return {"rc": 0, "results": []}


def check_yum_update(arguments):
    for name in arguments["packages"]:
        note("download", name)


def repoquery(arguments):
    note("download", arguments["name"])
    versions = {"available_versions": ["3.11.0"], "available_versions_full": ["3.11.0-1.el7"], "latest": "3.11.0"}
    return {"results": {"returncode": 0, "package_found": True, "versions": versions}}


def answer(*objects):
    return {"module_results": {"returncode": 0, "results": list(objects)}}


def listed(kind, arguments):
    name, labels = arguments.get("name"), cluster.labels_in(arguments.get("selector"))
    found = cluster.find(kind, arguments.get("namespace"), name, labels)
    if not name:
        return answer({"items": found})
    if not found and kind.lower() in ("pod", "namespace", "netnamespace"):
        # The cluster makes these by itself.
        found = [{"metadata": {"name": name, "annotations": PROJECT_RANGES}, "status": cluster.READY}]
    return answer(*found) if found else {"module_results": {"returncode": 0, "results": [{}], "stderr": "not found"}}


def oc_obj(arguments):
    state = arguments.get("state", "present")
    if state == "list":
        return listed(arguments["kind"], arguments)
    if state == "present":
        data = (arguments.get("content") or {}).get("data")
        texts = [open(path).read() for path in arguments.get("files") or []]
        for text in texts or [data if isinstance(data, str) else json.dumps(data)]:
            for body in cluster.parse(text):
                cluster.apply(body, arguments.get("namespace"))
    return answer({})


def oc_process(arguments):
    namespace = arguments.get("namespace")
    [template] = (
        cluster.parse(arguments["content"])
        if arguments.get("content")
        else cluster.find("template", namespace, arguments["template_name"])
    )
    for body in oc.processed(template, arguments.get("params") or {}):
        cluster.apply(body, namespace)
    return answer({})


def oc_project(arguments):
    selector = arguments.get("node_selector")
    if selector is not None:
        text = ",".join(selector) if isinstance(selector, list) else selector
        annotations = {**PROJECT_RANGES, "openshift.io/node-selector": text}
        cluster.store("Namespace", None, arguments["name"], {"metadata": {"annotations": annotations}})
    return answer({})


def register_nodes(group, config):
    """The nodes of a group get their labels from its config."""
    labels = cluster.labels_in(",".join(config["kubeletArguments"]["node-labels"]))
    for host, details in json.load(open("/shared/hosts.json")).items():
        if details.get("group") == group and not cluster.find("node", None, host):
            metadata = {"labels": labels, "annotations": {"node.openshift.io/md5sum": "0"}}
            cluster.store("Node", None, host, {"metadata": metadata})
            note("image", config["imageConfig"]["format"].replace("${component}", "pod"), host=host)


def oc_configmap(arguments):
    if arguments.get("state") == "list":
        return listed("configmap", arguments)
    if arguments.get("state") != "absent":
        files = {key: open(path).read() for key, path in (arguments.get("from_file") or {}).items()}
        data = {**files, **(arguments.get("from_literal") or {})}
        cluster.store("ConfigMap", arguments.get("namespace"), arguments["name"], {"data": data})
        if "node-config.yaml" in data:
            register_nodes(arguments["name"], cluster.parse(data["node-config.yaml"])[0])
    return answer({})


def oc_adm_router(arguments):
    image = arguments["images"].replace("${component}", "haproxy-router")
    cluster.note_workload("DeploymentConfig", arguments["namespace"], [image], arguments["selector"])


def oc_adm_registry(arguments):
    image = arguments["images"].replace("${component}", "docker-registry")
    cluster.note_workload("DeploymentConfig", arguments["namespace"], [image], arguments["selector"])


def oc_adm_ca_server_cert(arguments):
    oc.write_pair(arguments["cert"], arguments["key"])


def oc_route(arguments):
    route = {"spec": {"host": arguments.get("host") or f"{arguments['name']}.invalid"}}
    return {"module_results": [route] if arguments.get("state") == "list" else {"results": [route]}}


def oc_service(_arguments):
    return {"module_results": {"clusterip": "172.30.0.2"}}


def oc_secret(_arguments):
    return {
        "module_results": {"returncode": 0, "results": [{"data": {"token": "", "ca.crt": "", "service-ca.crt": ""}}]}
    }


def oc_csr_approve(_arguments):
    return {"rc": 0, "client_approve_results": [], "server_approve_results": []}


def async_status(_arguments):
    """playbook.py runs every job to its end at once."""
    return {"finished": 1, "rc": 0}


def uri(_arguments):
    return {"status": 200, "content": "ok"}


def systemd(_arguments):
    return {"status": {"ActiveState": "active", "LoadState": "loaded"}}


OWN = [
    setup,
    yum,
    check_yum_update,
    repoquery,
    async_status,
    uri,
    systemd,
    oc_obj,
    oc_process,
    oc_project,
    oc_configmap,
]
OWN += [oc_adm_router, oc_adm_registry, oc_adm_ca_server_cert, oc_route, oc_service, oc_secret, oc_csr_approve]
SUCCEEDING = "modprobe os_firewall_manage_iptables seboolean service swapoff sysctl wait_for".split()


def stand_in_for(name):
    """None for a module that runs as it is."""
    own = {each.__name__: each for each in OWN}
    if name in own:
        return own[name]
    if name in SUCCEEDING:
        return lambda arguments: {}
    return (lambda arguments: answer({})) if name.startswith("oc_") else None
