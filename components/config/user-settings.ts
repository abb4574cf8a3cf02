/** The key `users`. */
import { z } from "zod";
import * as value from "./values";

const { section, shareable } = value;

export const MOST_USERS = 2000;

export const userName = value.matching(
  /^[A-Za-z0-9][\w.@-]{0,62}$/,
  "a user name of up to 63 letters, digits and . _ @ -",
);

const user = section({
  count: shareable(value.wholeNumber(0, MOST_USERS).optional()).describe(
    "The entry stands for this many users, whose names end in 01, 02 and so on. Without it, the entry is one user.",
  ),
  project: shareable(value.flag.prefault(true)).describe(
    "When this is true, the user is the admin of a project of that name. Otherwise the user has no rights until you grant some.",
  ),
});

export const users = z
  .record(z.string(), user, { error: "must be a map from names to settings, such as student: {count: 12}" })
  .prefault({})
  .describe(`This map lists up to ${MOST_USERS} logins beside the admin's, by name.`);
