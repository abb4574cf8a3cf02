import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";

/** It only has `holds`, so that previews, prompts and `lab diff` name what the delete of a manifest's object loses. */
export const objectData: Handler<Inputs["ObjectData"]> = { onChange: {}, create: async () => undefined };
