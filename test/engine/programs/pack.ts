/** As a program, it packs the order in its argument. */
import { type PackOrder, writePack } from "../../../provider/packs/write";

export const describeBlank: PackOrder["describe"] = (disks) => ({
  ...{
    created: "2026-01-02T03:04:05.000Z",
    expires: "2126-01-02T03:04:05.000Z",
    config: {},
    files: {},
    objects: {},
    seed: "",
  },
  ...disks,
});

if (require.main === module) {
  const reporter = { progress: console.error, tell: console.error, warn: console.error };
  void writePack({ ...JSON.parse(process.argv[2]), describe: describeBlank }, reporter);
}
