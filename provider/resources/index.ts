import { type Inputs, tokenOf } from "../../common/resources";
import type { Handler } from "../handler";
import * as byType from "./by-type";

const complete: { [Type in keyof Inputs]: Handler<Inputs[Type]> } = byType;

/** By type token. */
export const handlers = Object.fromEntries(
  Object.entries(complete).map(([type, handler]) => [tokenOf(type as keyof Inputs), handler]),
);

/** The same handlers for a comparison of inputs alone, which must look at no hypervisor and no cluster. */
export const offlineHandlers = Object.fromEntries(
  Object.entries(handlers).map(([token, handler]) => [token, { ...handler, inspect: undefined }]),
);
