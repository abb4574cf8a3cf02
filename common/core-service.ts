/** A part of the cluster that users need before they can work with it: the router, the registry or a console. */
export interface CoreService {
  /** Continues "the ...", as in "web console". */
  name: string;
  /** The object that runs its pods. */
  workload: { kind: "Deployment" | "DeploymentConfig"; namespace: string; name: string };
  /** How to ask it from this host. Where the lab cannot know that, a ready pod counts as an answer. */
  probe?: Probe;
}

/** A request to a node's address, so that this host need not resolve the lab's names. */
export interface Probe {
  node: string;
  address: string;
  /** A whole URL, or a path under the host of the Route that has the workload's name. */
  target: { url: string } | { routePath: string };
  /** Whether an error page counts too. A router gives one for every name that it has no route for. */
  anyStatus?: boolean;
}
