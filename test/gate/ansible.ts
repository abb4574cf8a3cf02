import type { Artefact, Build } from "../../common/artefact";

export const python39: Artefact = { kind: "conda", name: "Python 3.9", packages: ["python=3.9"] };

/** The version that CentOS 7 offers, in a Python old enough for it, with the libraries that the installer may use. */
export const ansible29: Build = {
  kind: "build",
  name: "Ansible 2.9",
  takes: "a minute",
  script:
    '"$PYTHON/bin/python" -m venv "$OUT" && "$OUT/bin/pip" install ansible==2.9.27 "jinja2<3.1" "pyyaml<6" six "setuptools<70" passlib "pyOpenSSL<23.2"',
  needs: { PYTHON: python39 },
};

/** For keytool, with which the installer makes logging's key stores. */
export const java8: Artefact = { kind: "conda", name: "Java 8", packages: ["openjdk=8"] };
