"""A cluster that runs nothing. It keeps each object as a file, calls it ready, and notes the images that it names."""

import glob
import json
import os

from asked import note

KINDS = {
    "dc": "deploymentconfig",
    "ds": "daemonset",
    "rc": "replicationcontroller",
    "svc": "service",
    "ns": "namespace",
}
WITHOUT_NAMESPACE = ("node", "namespace")
READY = {
    "conditions": [{"type": "Ready", "status": "True"}],
    **dict.fromkeys(["readyReplicas", "updatedReplicas", "replicas", "numberReady", "numberAvailable"], 1),
    **dict.fromkeys(["desiredNumberScheduled", "updatedNumberScheduled"], 1),
}
COMPUTE = {"node-role.kubernetes.io/compute": "true"}


def parse(text):
    """The objects in a file of JSON or YAML."""
    import yaml

    documents = filter(None, yaml.load_all(text, Loader=yaml.CSafeLoader))
    return [each for document in documents for each in document.get("items", [document])]


def path_of(kind, namespace, name):
    kind = KINDS.get(kind.lower(), kind.lower()).rstrip("s")
    return f"/shared/cluster/{kind} {'' if kind in WITHOUT_NAMESPACE else namespace or 'default'} {name}"


def find(kind, namespace, name=None, labels=None):
    found = [json.load(open(path)) for path in sorted(glob.glob(path_of(kind, namespace, name or "*")))]
    return [each for each in found if (labels or {}).items() <= each["metadata"].get("labels", {}).items()]


def store(kind, namespace, name, body=None):
    body = body or {}
    metadata = {"labels": {}, "annotations": {}, **body.get("metadata", {}), "name": name}
    whole = {"kind": kind, "spec": {}, **body, "metadata": metadata, "status": READY}
    # Other hosts may be reading it.
    draft = f"/shared/draft-{os.getpid()}"
    with open(draft, "w") as file:
        json.dump(whole, file, default=str)
    os.rename(draft, path_of(kind, namespace, name))
    return whole


def labels_in(selector):
    if isinstance(selector, dict):
        return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in selector.items()}
    return dict(term.strip().split("=", 1) for term in (selector or "").split(",") if "=" in term)


def project_selector(namespace):
    """OpenShift adds this to the selector of every pod in the namespace."""
    for project in find("namespace", None, namespace):
        own = project["metadata"]["annotations"].get("openshift.io/node-selector")
        if own is not None:
            return labels_in(own)
    return COMPUTE


def component_image(component):
    """An image that OpenShift names by itself, from the format in the master's config."""
    [config] = parse(open("/etc/origin/master/master-config.yaml").read())
    return config["imageConfig"]["format"].replace("${component}", component).replace("${version}", "v3.11.0")


def note_workload(kind, namespace, images, selector):
    labels = {**project_selector(namespace), **labels_in(selector)}
    for image in [*images, *([component_image("deployer")] if kind == "DeploymentConfig" else [])]:
        note("image", image, labels=labels)


def note_monitoring(config):
    """The operator starts these, with tags of its own. Two are in the daemon set that runs on every node."""
    [parts] = parse(config["data"]["config.yaml"])
    for part, settings in parts.items():
        selector = {} if part in ("nodeExporter", "kubeRbacProxy") else parts["prometheusOperator"]["nodeSelector"]
        images = [value for key, value in settings.items() if key.lower().endswith("baseimage")]
        note_workload("Pod", "openshift-monitoring", images, settings.get("nodeSelector", selector))


def apply(body, namespace):
    kind, metadata = body["kind"], body["metadata"]
    namespace = metadata.get("namespace") or namespace
    store(kind, namespace, metadata["name"], body)
    # The examples are for users to try, and nothing starts them.
    if kind == "Template" or namespace == "openshift":
        return
    if kind == "ImageStreamTag":
        # The installer's own daemon sets get their image from such a tag.
        note("image", body["tag"]["from"]["name"], labels={})
    if metadata["name"] == "cluster-monitoring-config":
        note_monitoring(body)
    spec = body.get("spec") or {}
    pod = spec.get("jobTemplate", {"spec": spec})["spec"].get("template", {"spec": spec}).get("spec") or {}
    containers = [*pod.get("initContainers", []), *pod.get("containers", [])]
    images = [each["image"] for each in containers if each.get("image", "").strip()]
    if images:
        note_workload(kind, namespace, images, pod.get("nodeSelector"))


def note_pods_in_files():
    """A kubelet starts the pods in its folder, each with a sandbox, and a master starts the recycler where it likes."""
    for root in glob.glob("/hosts/*"):
        host = os.path.basename(root)
        for path in glob.glob(f"{root}/etc/origin/node/pods/*"):
            os.environ["ASKED_BY"] = path[len(root) :]
            for container in parse(open(path).read())[0]["spec"]["containers"]:
                note("image", container["image"], host=host)
        for path in glob.glob(f"{root}/etc/origin/master/recycler_pod.yaml"):
            os.environ["ASKED_BY"] = path[len(root) :]
            note("image", parse(open(path).read())[0]["spec"]["containers"][0]["image"], labels={})
