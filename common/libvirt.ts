/** How the program and the provider refer to things in libvirt. */

/** A hypervisor, and the lab that acts on it. */
export interface HypervisorRef {
  uri: string;
  /** Marks what is this lab's. Nothing without the mark is changed. */
  owner: string;
}

export interface PoolRef extends HypervisorRef {
  pool: string;
}

export interface NetworkSpec extends HypervisorRef {
  name: string;
  cidr: string;
  domain: string;
  /** Every name under this domain gives the router's address. */
  routeDomain: string;
  routerAddress: string;
  /** Lets other networks in, and masquerades nothing. */
  routed?: boolean;
}
