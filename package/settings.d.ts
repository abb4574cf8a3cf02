// Made by `npm run generate`.
export interface Settings {
  /** OKD 3.11 on CentOS 7, or kubeadm on Debian 12. Default: `okd`. */
  distribution?: "okd" | "kubernetes";
  /** For the `kubernetes` distribution: 1.34 with containerd, the default, or 1.17 with Docker. */
  kubernetesVersion?: "1.34" | "1.17";
  /** Nodes are `NAME.DOMAIN`, and routes `*.apps.DOMAIN`. Default: `okd.test`. */
  domain?: string;
  network?: {
    /** The nodes' range, whose first address is gateway and DNS server. Give each lab its own. By default `192.168.123.0/24`. */
    cidr?: string;
    /** A libvirt network to join instead of making one. `default` implies `192.168.122.0/24`; any other needs `cidr`. */
    existing?: string;
    /** For the lab's own network: `nat`, the default, or `route`, which lets other networks in. */
    mode?: "nat" | "route";
    /** A bridge that every hypervisor has, in place of a libvirt network. It needs `cidr`. */
    bridge?: string;
    /** On a bridge: the router, if it is not the range's first address. */
    gateway?: string;
    /** On a bridge: the name server, if it is not the gateway. */
    dns?: string;
  };
  machine?: {
    /** Every node's vCPUs. Default: `2`. */
    cpus?: number;
    /** Every node's memory, with its unit. Default: `8GiB`. */
    memory?: string;
    /** Every node's disk. It takes only the space that it uses. Default: `60GiB`. */
    disk?: string;
  };
  /** The nodes by name, 250 at most. By default master01, node01 and node02. */
  nodes?: Record<
    string,
    {
      /** A master alone also runs the workloads. `infra` takes OKD's router and registry, and `lb` fronts three masters. Default: `worker`. */
      role?: "master" | "lb" | "infra" | "worker";
      /** By default computed from the name, so that adding a node moves no other. */
      address?: string;
      /** In place of `machine.cpus`. */
      cpus?: number;
      /** In place of `machine.memory`. */
      memory?: string;
      /** In place of `machine.disk`. */
      disk?: string;
      /** This node's hypervisor. Nodes on several need `network.bridge`. */
      libvirtUri?: string;
      variables?: {
        /** On OKD, this node's group: one of the installer's, or of your `openshift_node_groups`. By default it follows from the role. */
        openshift_node_group_name?: string;
      };
    }
  >;
  /** Gets a client certificate, a password on OKD, and the binding `okd-lab-admin`. Default: `admin`. */
  adminUser?: string;
  /** Generated when absent. Set it with `pulumi config set --secret adminPassword`. */
  adminPassword?: string;
  install?: {
    /** How often one `up` tries each phase of the install before it gives up. Default: `3`. */
    attempts?: number;
    /** Parts of OKD to switch on, with their images. */
    components?: ("monitoring" | "service-catalog" | "metrics-server")[];
    /** Inventory variables, which win over ours. Those that cannot work in a lab are refused. */
    variables?: Record<string, unknown>;
  };
  /** Preloaded on every node. */
  extraImages?: string[];
  /** By default `LIBVIRT_DEFAULT_URI`, then `qemu:///system`. With `qemu+ssh://`, the guests are reached through that host. */
  libvirtUri?: string;
  sources?: {
    /** A qcow2 cloud image, in place of CentOS 7 GenericCloud 2211. */
    guestImage?: string;
    /** The checksum of `guestImage`. */
    guestImageSha256?: string;
    /** A folder, or a tar archive with one folder at its top, in place of openshift-ansible 3.11.1159-1. */
    installer?: string;
    /** One yum repository with CentOS 7, Origin 3.11 and Ansible 2.9, in place of the CentOS vault and EPEL's archive. Its `epel-release` must be the one from extras. */
    rpms?: string;
    /** A registry (`http://HOST:5000/PREFIX`, with each image's own host left out), or a folder with skopeo's `dir:` copies at `FOLDER/FULL-NAME`. */
    images?: string;
    /** A folder or tar archive with `oc` or `kubectl` for `lab env`, in place of `oc` 3.11.0. */
    client?: string;
  };
  proxy?: {
    /** By default `HTTPS_PROXY`, then `HTTP_PROXY`; `none` is no proxy. With a password, set it by `pulumi config set --secret --path proxy.url`. */
    url?: string;
    /** What goes direct, beside the lab itself. By default `NO_PROXY`. */
    noProxy?: string[];
    /** The CA of a proxy that opens TLS, in PEM form. */
    caFile?: string;
  };
  /** The pool's folder. By default under `/var/lib/libvirt/images`, where AppArmor and SELinux expect it. */
  storagePath?: string;
  addons?: {
    /** `true` or these settings: the etcd operator, with one cluster. */
    etcd?:
      | boolean
      | {
          /** The number of members. Default: `3`. */
          size?: number;
          /** The members' version. Default: `3.2.13`. */
          version?: string;
          /** The operator's version. Default: `0.9.4`. */
          operatorVersion?: "0.9.3" | "0.9.4";
        };
    /** `true` or these settings: a default StorageClass over NFS. */
    nfs?:
      | boolean
      | {
          /** Your own server. By default the master exports a folder. */
          server?: string;
          /** What `server` exports, as in its `/etc/exports`. */
          path?: string;
          /** A fixed set of volumes that needs no image, or a folder for each claim. Default: `pool`. */
          provisioner?: "pool" | "dynamic";
          /** How many the pool has. Default: `10`. */
          volumes?: number;
          /** On OKD, keeps the integrated registry's images there. Default: `false`. */
          registry?: boolean;
        };
    /** `true` or these settings: a registry that every node trusts. */
    registry?:
      | boolean
      | {
          /** Copied into the lab's registry, without their own host. Of your own, every node asks for the first. */
          images?: string[];
          /** Your own registry. By default the master runs one. */
          url?: string;
          /** Its CA, in PEM form. */
          caFile?: string;
          /** With `password`. */
          user?: string;
          /** Set it by `pulumi config set --secret --path addons.registry.password`. */
          password?: string;
        };
    /** `true` or these settings: KubeSphere 2.1.1, on Kubernetes 1.17. It needs `registry` or `archive`, and turns `addons.nfs` on. */
    kubesphere?:
      | boolean
      | {
          /** A registry that has its images. */
          registry?: string;
          /** Or a `docker save` archive that has them. */
          archive?: string;
        };
  };
  /** Boots the nodes from a cached image that has their packages and container images. Default: `true`. */
  preparedImages?: boolean;
  /** Turns the least sizes into warnings, and OKD's memory and disk checks off. Default: `false`. */
  allowUndersized?: boolean;
}
