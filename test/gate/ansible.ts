import type { Build } from "../../plan/artefact";

/** The version that CentOS 7 offers, in a Python old enough for it. */
export const ansible29: Build = {
  kind: "build",
  name: "Ansible 2.9",
  takes: "a minute",
  script:
    '"$PYTHON/bin/python" -m venv "$OUT" && "$OUT/bin/pip" install ansible==2.9.27 "jinja2<3.1" six "setuptools<70"',
  needs: { PYTHON: { kind: "conda", name: "Python 3.9", packages: ["python=3.9"] } },
};
