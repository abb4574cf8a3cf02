import type { Artefact } from "../../plan/artefact";

export const ansible29: Artefact = {
  kind: "conda",
  name: "Ansible 2.9",
  packages: ["ansible=2.9", "python=3.9", "jinja2<3.1", "six", "setuptools<70"],
};
