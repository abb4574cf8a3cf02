"""
Stands in for the roles that deploy the router, the registry and the consoles, and for their controllers and kubelet.
usage: hosted.py SUBDOMAIN (running | unpullable), where the last word is what becomes of the router's pod.
"""
import http.client
import json
import os
import socket
import ssl
import subprocess
import sys

subdomain, router = sys.argv[1:]
here = os.path.dirname(os.path.abspath(__file__))
os.chdir("/etc/origin/master")
api = http.client.HTTPSConnection("127.0.0.1", 6443, context=ssl._create_unverified_context())

READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}], "containerStatuses": None}
WAITING = {"reason": "ImagePullBackOff", "message": "manifest for origin-haproxy-router:v3.11 not found"}
UNPULLABLE = {"phase": "Pending", "conditions": None, "containerStatuses": [{"name": "main", "state": {"waiting": WAITING}}]}


def send(path, body, method="POST"):
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    api.request(method, path, json.dumps(body), {"Authorization": "Bearer stand-in", "Content-Type": kind})
    response = api.getresponse()
    said = response.read()
    if response.status >= 300 and response.status != 409:
        sys.exit("%s: %s" % (path, said))


def keep(path, body):
    """For the kinds that only OpenShift has. front.py serves these files."""
    os.makedirs(os.path.dirname("pages" + path), exist_ok=True)
    with open("pages" + path, "w") as file:
        json.dump(body, file)


def deploy(kind, namespace, name, status, host=None):
    labels = {"app": name}
    pod = {"metadata": {"name": name + "-1", "labels": labels}, "spec": {"containers": [{"name": "main", "image": name}]}}
    inside = "/v1/namespaces/" + namespace
    send("/api/v1/namespaces", {"metadata": {"name": namespace}})
    send("/api%s/serviceaccounts" % inside, {"metadata": {"name": "default"}})
    if kind == "Deployment":
        spec = {"selector": {"matchLabels": labels}, "template": pod}
        send("/apis/apps%s/deployments" % inside, {"metadata": {"name": name}, "spec": spec})
    else:
        stored = {"spec": {"replicas": 1, "selector": labels}, "status": {"latestVersion": 1}}
        keep("/apis/apps.openshift.io%s/deploymentconfigs/%s" % (inside, name), stored)
    send("/api%s/pods" % inside, pod)
    send("/api%s/pods/%s-1/status" % (inside, name), {"status": status}, "PATCH")
    if host:
        keep("/apis/route.openshift.io%s/routes/%s" % (inside, name), {"spec": {"host": host + "." + subdomain, "tls": {"termination": "passthrough"}}})


deploy("DeploymentConfig", "default", "router", READY if router == "running" else UNPULLABLE)
deploy("DeploymentConfig", "default", "docker-registry", READY, "docker-registry-default")
deploy("Deployment", "openshift-web-console", "webconsole", READY)
deploy("Deployment", "openshift-console", "console", READY, "console")
keep("/console/index", "The web console")

subprocess.run(["systemctl", "stop", "router"], stderr=subprocess.DEVNULL)
if not os.path.exists("openshift-router.crt"):
    key = ["-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-keyout", "openshift-router.key"]
    names = ["-subj", "/CN=*." + subdomain, "-addext", "subjectAltName=DNS:*.%s,DNS:%s" % (subdomain, subdomain)]
    signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE", "-out", "openshift-router.crt"]
    subprocess.run(["openssl", "req", "-x509", *key, *names, *signed], check=True, stderr=subprocess.DEVNULL)
if router == "running":
    start = ["bash", here + "/service.sh", "router"]
    subprocess.run([*start, "python3", here + "/router.py", subdomain, socket.getfqdn()], check=True)
