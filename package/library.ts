/** Holds the code to the types that the package promises. */
import { stackConfig as readConfig } from "../components/args";
import { Lab as Component } from "../components/lab";
import { asStackOutputs as marked } from "../components/secrets";
import type * as promised from ".";

export const asStackOutputs: typeof promised.asStackOutputs = marked;
export const Lab: typeof promised.Lab = Component;
export const stackConfig: typeof promised.stackConfig = readConfig;
