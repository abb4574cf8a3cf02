import type { Dial } from "./dial";
import type { LabSite } from "./pages";

/** What a browser's profile is made from. */
export interface Profile {
  /** An empty folder that only this user can read. */
  folder: string;
  proxy: { host: string; port: number };
  site: LabSite;
  dial: Dial;
  warn(message: string): void;
}
