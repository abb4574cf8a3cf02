import fc from "fast-check";

fc.configureGlobal({ seed: 311, numRuns: 100 });

/** Text made of what shells, YAML, XML and templates give a meaning to. */
export const awkwardText = fc
  .array(fc.constantFrom(..."a \t\n'\"\\$`!#&*:;<>(){}[]|%-é".split(""), "{{", "}}", "{%", "no", "1:2"), {
    maxLength: 12,
  })
  .map((parts) => parts.join(""));

export { fc };
