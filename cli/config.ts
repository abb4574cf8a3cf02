/** What the commands need of a stack's config beyond the file's own text: the values that are encrypted there. */
import { LabError } from "../common/errors";
import { isMap, type Leaf, mapLeaves, textsOf, valueAt } from "../common/leaves";
import { rememberSecrets } from "../common/redact";
import type { Proxy } from "../common/requirements";
import { isOrdinary } from "../common/spellings";
import { isPlaceholder, placeholdersIn } from "../components/config/encrypted";
import { inVariable, isShareable } from "../components/config/harmless";
import { entryAt } from "../components/config/json-schema";
import { parseConfig } from "../components/config/parse";
import { chooseProxy } from "../components/config/proxy";
import type { RawConfig } from "../components/config/schema";
import { ownConfig } from "../components/config/stack-file";
import type { Blueprint } from "../components/distributions/distribution";
import { hostProxy } from "../components/distributions/requirements";
import { proxyVariables, withProxy } from "../provider/host/proxy";
import { blueprintOf, type Invocation, readConfig } from "./invocation";
import { projectName } from "./project";
import { Pulumi } from "./pulumi";
import { selectStack } from "./setup/stack-creation";

/** The proxy as far as the file gives it in plain text. Pulumi may have to be downloaded before it can decrypt the rest. */
function plainProxy({ proxy }: RawConfig): Proxy | undefined {
  const plain = Object.entries(isMap(proxy) ? proxy : {}).filter(([, value]) => !textsOf(value).some(isPlaceholder));
  if (!plain.length) return undefined;
  return chooseProxy(parseConfig({ proxy: Object.fromEntries(plain) }).config.proxy, process.env);
}

/** The file's config with the real value in the place of each placeholder. No message of this process shows those. */
async function decrypted(invocation: Invocation, written: RawConfig): Promise<RawConfig> {
  const pulumi = await Pulumi.for(invocation);
  await selectStack(pulumi);
  const { raw: plain } = ownConfig(await pulumi.config(), projectName());
  return mapLeaves(written, ({ path, value }) => {
    if (!isPlaceholder(value)) return value;
    const real = valueAt(plain, path);
    if (real === undefined) throw new LabError(`Pulumi has no value for ${path.join(".")}. Set it again.`);
    rememberSecrets(textsOf(real).filter((text) => !isOrdinary(text)));
    return real;
  }) as RawConfig;
}

/** Only the program uses the passwords and the variables that we do not read, so no command starts Pulumi for them alone. */
function isForCommands({ path, value }: Leaf): boolean {
  if (inVariable(path).length) return isShareable(path, value);
  return !entryAt(path).password;
}

/** The checked lab of the stack file, with the real values of its encrypted keys. */
export async function readDecrypted(invocation: Invocation): Promise<Blueprint> {
  const read = readConfig(invocation);
  if (!placeholdersIn(read.raw).some(isForCommands)) return blueprintOf(invocation, read);
  const raw = await withProxy(plainProxy(read.raw), () => decrypted(invocation, read.raw));
  return blueprintOf(invocation, { ...read, raw });
}

/** Like `readDecrypted`, and puts the lab's proxy in force for every program that this process runs. */
export async function readWithProxy(invocation: Invocation): Promise<Blueprint> {
  const lab = await readDecrypted(invocation);
  const proxy = hostProxy(lab.plan);
  if (proxy) Object.assign(process.env, proxyVariables(proxy));
  return lab;
}
