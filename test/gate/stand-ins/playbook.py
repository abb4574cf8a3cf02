"""ansible-playbook, with each host's work done in that host's root under /hosts.

A task runs in Ansible's own process, and its module in a fork of that, without being packed and sent. That makes a
whole install a matter of minutes. The installer is unchanged, and only the modules in modules.py are stand-ins.
"""

import builtins
import copy
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
import types

import OpenSSL.crypto
from ansible.cli.playbook import PlaybookCLI
from ansible.executor import task_executor
from ansible.executor.process.worker import WorkerProcess
from ansible.module_utils import basic
from ansible.module_utils._text import to_bytes
from ansible.parsing.ajson import AnsibleJSONEncoder
from ansible.plugins.action import ActionBase
from ansible.plugins.connection.local import Connection
from ansible.plugins.loader import action_loader, filter_loader, module_loader, test_loader, vars_loader
from jinja2 import Environment

import cluster
import modules
from asked import note

CONTROL_HOST = os.environ["HOST"]


def host_of(connection):
    address = connection._play_context.remote_addr
    return CONTROL_HOST if address in ("localhost", "127.0.0.1") else address


def enter(host):
    os.chroot(f"/hosts/{host}")
    os.chdir("/root")
    os.environ["HOST"] = host


def note_libraries():
    """From now on, notes each library that the module itself imports, unless it comes with Python or Ansible."""
    real_import = builtins.__import__

    def noting_import(name, scope=None, *rest, **named):
        found = real_import(name, scope, *rest, **named)
        top = name.split(".")[0]
        if scope and scope.get("__name__") == "__main__" and top != "ansible":
            if "site-packages" in (getattr(sys.modules.get(top), "__file__", None) or ""):
                note("library", top)
        return found

    builtins.__import__ = noting_import


def run_real_module(source, arguments):
    basic._ANSIBLE_ARGS = to_bytes(json.dumps({"ANSIBLE_MODULE_ARGS": arguments}))
    note_libraries()
    sys.modules["__main__"] = main = types.ModuleType("__main__")
    main.__file__ = "module.py"
    exec(compile(source, main.__file__, "exec"), main.__dict__)


def execute_module(action, module_name=None, module_args=None, tmp=None, task_vars=None, **_):
    name = (module_name or action._task.action).split(".")[-1]
    arguments = dict(action._task.args if module_args is None else module_args)
    action._update_module_args(name, arguments, task_vars or {})
    arguments = json.loads(json.dumps(arguments, cls=AnsibleJSONEncoder))
    environment = {}
    action._compute_environment_string(environment)
    stand_in = modules.stand_in_for(name)
    source = None if stand_in else open(module_loader.find_plugin(name, mod_type=".py"), "rb").read()
    with tempfile.TemporaryFile("w+") as output:
        child = os.fork()
        if not child:
            try:
                sys.stdout = output
                enter(host_of(action._connection))
                os.environ.update({key: str(value) for key, value in environment.items()})
                if stand_in:
                    print(json.dumps({"changed": False, **(stand_in(arguments) or {})}))
                else:
                    run_real_module(source, arguments)
            except Exception:
                print(json.dumps({"failed": True, "msg": traceback.format_exc()}))
            finally:
                output.flush()
                os._exit(0)
        os.waitpid(child, 0)
        output.seek(0)
        result = action._parse_returned_data({"stdout": output.read(), "stderr": "", "rc": 0})
    if action._task.async_val:
        result["ansible_job_id"] = "ended"
    for stream in ("stdout", "stderr"):
        if isinstance(result.get(stream), str):
            result[f"{stream}_lines"] = result[stream].splitlines()
    return result


def exec_command(connection, command, in_data=None, sudoable=True):
    host = host_of(connection)
    done = subprocess.run(
        command, shell=True, input=in_data or b"", capture_output=True, preexec_fn=lambda: enter(host)
    )
    return done.returncode, done.stdout, done.stderr


def run_task(worker):
    """Runs a task at once, and not in a process of its own, which would load and compile everything anew."""
    # A worker changes its task and its host.
    worker._task, worker._host = worker._task.copy(exclude_tasks=True), copy.copy(worker._host)
    worker._new_stdin = None
    path = os.path.realpath(worker._task.get_path() or "/")
    os.environ["ASKED_BY"] = os.path.relpath(path, "/opt/okd-lab/installer")
    worker._run()


def compile_once(environment, source, *rest, real=Environment.compile, compiled={}, **named):
    if not isinstance(source, str) or rest or named:
        return real(environment, source, *rest, **named)
    key = (source, environment.trim_blocks, environment.lstrip_blocks, environment.variable_start_string)
    if key not in compiled:
        compiled[key] = real(environment, source)
    return compiled[key]


def list_once(loader):
    """Ansible searches its folders for plugins again for each template. Only a new folder can bring more."""
    real, found = loader.all, {}

    def all_plugins():
        folders = tuple(loader._extra_dirs)
        if folders not in found:
            found[folders] = list(real())
        return found[folders]

    loader.all = all_plugins


def load_certificate(*arguments, real=OpenSSL.crypto.load_certificate):
    """The installer's filters run inside Ansible, where no import shows which of them is used."""
    note("library", "OpenSSL")
    certificate = real(*arguments)
    # The filter decodes the name, as only Python 2 can do with a text.
    subject = types.SimpleNamespace(commonName=certificate.get_subject().commonName.encode())
    certificate.get_subject = lambda: subject
    return certificate


ActionBase._execute_module = execute_module
Connection.exec_command = exec_command
Connection.put_file = lambda self, ours, theirs: shutil.copyfile(ours, f"/hosts/{host_of(self)}/{theirs}")
Connection.fetch_file = lambda self, theirs, ours: shutil.copyfile(f"/hosts/{host_of(self)}/{theirs}", ours)
WorkerProcess.start = run_task
WorkerProcess.is_alive = lambda worker: False
Environment.compile = compile_once
for each in (filter_loader, test_loader, vars_loader):
    list_once(each)
# No answer changes by waiting.
task_executor.time = types.SimpleNamespace(time=time.time, sleep=lambda seconds: None)
action_loader.get("pause", class_only=True).run = lambda action, **_: {}
OpenSSL.crypto.load_certificate = load_certificate

note("program", "ansible-playbook")
status = PlaybookCLI(["ansible-playbook", "--connection=local", *sys.argv[1:]]).run()
cluster.note_pods_in_files()
sys.exit(status)
