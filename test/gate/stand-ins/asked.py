"""The record of all that the installer asks for: one line of JSON each, in order. program.sh writes to it too."""

import json
import os


def note(kind, name, **where):
    """Without `where`, it is this host that needs it."""
    entry = {
        "kind": kind,
        "name": name,
        "by": os.environ.get("ASKED_BY", ""),
        **(where or {"host": os.environ["HOST"]}),
    }
    with open("/shared/asked", "a") as record:
        record.write(json.dumps(entry) + "\n")
