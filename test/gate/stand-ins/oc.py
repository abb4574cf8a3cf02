"""A stand-in for oc. It makes certificates, fills in templates and applies objects. Any other command just succeeds."""

import glob
import json
import os
import re
import shutil
import sys

import cluster

WITH_VALUE = {"-n": "namespace", "-f": "filename", "-o": "output", "-l": "selector", "-p": "param"}
WITH_VALUE.update({f"--{name}": name for name in [*WITH_VALUE.values(), "config"]})
PAIRS = "admin ca etcd.server frontproxy-ca master.etcd-client master.kubelet-client master.proxy-client master.server"
PAIRS += " openshift-master service-signer"


def read_arguments(arguments):
    words, flags = [], {}
    arguments = iter(arguments)
    for argument in arguments:
        flag, equals, value = argument.partition("=")
        if not argument.startswith("-"):
            words.append(argument)
        else:
            value = next(arguments) if flag in WITH_VALUE and not equals else value
            flags.setdefault(WITH_VALUE.get(flag, flag.lstrip("-")), []).append(value)
    return words, flags


def write(path, text):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w") as file:
        file.write(text)


def write_pair(certificate, key):
    """One CA's certificate and key serve for all."""
    write(certificate, open("/shared/any.crt").read())
    write(key, open("/shared/any.key").read())


def kubeconfig():
    server = {"server": "https://api.invalid", "certificate-authority-data": ""}
    clusters, users = [{"name": "any", "cluster": server}], [{"name": "system:admin/any"}]
    return json.dumps({"kind": "Config", "clusters": clusters, "users": users, "current-context": "any"})


def write_client(folder, name):
    write_pair(f"{folder}/{name}.crt", f"{folder}/{name}.key")
    write(f"{folder}/{name}.kubeconfig", kubeconfig())


def administer(words, flag):
    if "create-master-certs" in words:
        folder = flag("cert-dir")
        for name in PAIRS.split():
            write_client(folder, name)
        for name in ("ca-bundle.crt", "serviceaccounts.private.key", "serviceaccounts.public.key"):
            shutil.copy("/shared/any.crt", f"{folder}/{name}")
        write(f"{folder}/ca.serial.txt", "01\n")
    elif "create-api-client-config" in words:
        write_client(flag("client-dir"), flag("basename") or flag("user"))
    elif "create-bootstrap-policy-file" in words:
        write(flag("filename"), "{}")
    elif flag("cert"):
        write_pair(flag("cert"), flag("key"))
        if flag("serial"):
            write(flag("serial"), "01\n")


def processed(template, given):
    values = {**{each["name"]: each.get("value", "") for each in template.get("parameters", [])}, **given}

    def fill(part):
        if isinstance(part, dict):
            return {key: fill(value) for key, value in part.items()}
        if isinstance(part, list):
            return [fill(each) for each in part]
        if not isinstance(part, str):
            return part
        whole = re.fullmatch(r"\$\{\{(\w+)\}\}", part)
        if whole:
            return json.loads(str(values[whole[1]]))
        return re.sub(r"\$\{(\w+)\}", lambda name: str(values.get(name[1], name[0])), part)

    return fill(template["objects"])


def objects_in(path):
    if path == "-":
        return cluster.parse(sys.stdin.read())
    paths = sorted(glob.glob(f"{path}/*.y*ml") + glob.glob(f"{path}/*.json")) if os.path.isdir(path) else [path]
    return [each for path in paths for each in cluster.parse(open(path).read())]


def main():
    words, flags = read_arguments(sys.argv[1:])
    flag = lambda name: flags.get(name, [None])[-1]
    verb, namespace = words[0], flag("namespace")
    if verb == "adm":
        administer(words, flag)
    elif verb in ("apply", "create", "replace") and flag("filename") and "/examples/" not in flag("filename"):
        for body in objects_in(flag("filename")):
            cluster.apply(body, namespace)
    elif verb == "process":
        [template] = (
            objects_in(flag("filename")) if flag("filename") else cluster.find("template", *words[1].split("//"))
        )
        given = dict(each.split("=", 1) for each in flags.get("param", []))
        print(json.dumps({"kind": "List", "items": processed(template, given)}))
    elif verb == "auth" and flag("filename") == "-":
        sys.stdin.read()
    elif verb in ("config", "serviceaccounts"):
        print(kubeconfig())
    elif words[:2] == ["label", "node"]:
        [node] = cluster.find("node", None, words[2])
        node["metadata"]["labels"].update(cluster.labels_in(",".join(words[3:])))
        cluster.store("Node", None, words[2], node)
    elif verb == "get" and flag("output") == "json":
        # Such questions are about an earlier install, and there is none.
        print(json.dumps({"items": [], "users": [], "subjects": []}))
        sys.exit(1 if words[1] == "secret" and words[2:] else 0)


if __name__ == "__main__":
    main()
