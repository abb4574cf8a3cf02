/** An Ansible inventory, as Ansible 2.9 reads it. No template in it has been filled in. */

/**
 * Values are JSON's: text, numbers, switches, null, lists and maps. A whole number too long for JavaScript is its digits
 * as text. Hosts share the lists and maps that they inherit, so copy one before you change it.
 */
export type Variables = Record<string, unknown>;

export interface InventoryGroup {
  /** The hosts that it lists itself, in the order of the file. */
  hosts: string[];
  /** The names of the groups inside it. */
  children: string[];
}

export interface InventoryHost {
  name: string;
  /** Every group that it is in, directly or through another, but `all` and `ungrouped`. */
  groups: string[];
  /** Its own variables over those of its groups, as `ansible-inventory --list` gives them. */
  variables: Variables;
  /** The names of those of its variables that hold text marked `!unsafe`, which is no template. */
  unsafe: string[];
}

export interface Inventory {
  /** The absolute path that Ansible calls `inventory_dir`. */
  folder: string;
  groups: Map<string, InventoryGroup>;
  /** In the order in which the inventory first names them. */
  hosts: Map<string, InventoryHost>;
}
