/** The Pulumi that the tests run. */
import { ensureToolchain } from "../../toolchain";

process.env.OKD_LAB_TOOLCHAIN = "build";

/** Gets it while there is a network. The tiers find it through the environment that this leaves. */
export async function setUpToolchain(say: (message: string) => void) {
  await ensureToolchain(say);
}
