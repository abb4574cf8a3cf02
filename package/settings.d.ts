// Made by `npm run generate`.
export interface Settings {
  /** The lab runs either OKD 3.11 on CentOS 7, or Kubernetes installed by kubeadm on Debian 12. The default is `okd`. */
  distribution?: "okd" | "kubernetes";
  /** The `kubernetes` distribution installs this version. The default, 1.34, uses containerd, and 1.17 uses Docker. */
  kubernetesVersion?: "1.34" | "1.17";
  /** This is the lab's DNS domain. Nodes are named `NAME.DOMAIN`, and routes are named `*.apps.DOMAIN`. The default is `okd.test`. */
  domain?: string;
  network?: {
    /** The nodes get their addresses from this range, whose first address is the gateway and the DNS server. Give each lab its own range. The default is `192.168.123.0/24`. */
    cidr?: string;
    /** The lab joins this libvirt network instead of making its own. The network `default` implies the range `192.168.122.0/24`, and any other needs `network.cidr`. */
    existing?: string;
    /** The lab's own network forwards traffic in this mode. The default is `nat`, and `route` lets other networks reach the nodes. */
    mode?: "nat" | "route";
    /** The nodes join this bridge instead of a libvirt network. Every hypervisor must have it. Set `network.cidr` too. */
    bridge?: string;
    /** On a bridge, the nodes use this router. The default is the first address of `network.cidr`. */
    gateway?: string;
    /** On a bridge, the nodes use this DNS server. The default is the gateway. */
    dns?: string;
  };
  machine?: {
    /** Each node gets this many vCPUs, unless it sets its own number. The default is `2`. */
    cpus?: number;
    /** Each node gets this much memory, such as `16GiB`. The default is `8GiB`. */
    memory?: string;
    /** Each node gets a thin-provisioned disk of this size. The default is `60GiB`. */
    disk?: string;
  };
  /** This map lists up to 250 nodes by name. By default the lab has master01, node01 and node02. */
  nodes?: Record<
    string,
    {
      /** The role decides what the node runs. A master with no other nodes also runs the workloads, an `infra` node runs OKD's router and registry, and an `lb` node balances the load of three masters. The default is `worker`. */
      role?: "master" | "lb" | "infra" | "worker";
      /** This is the node's IPv4 address. By default it is computed from the node's name, so adding a node moves no other. */
      address?: string;
      /** This node gets this many vCPUs, in place of `machine.cpus`. */
      cpus?: number;
      /** This node gets this much memory, in place of `machine.memory`. */
      memory?: string;
      /** This node gets a disk of this size, in place of `machine.disk`. */
      disk?: string;
      /** This node gets a further blank disk of each of these sizes, as `/dev/vdb`, `/dev/vdc` and so on. It can have up to 8. */
      disks?: string[];
      /** This node runs on this hypervisor. A lab on several hypervisors needs `network.bridge`. */
      libvirtUri?: string;
      /** This node gets these inventory variables, which override `install.variables` and stay text as those do. */
      variables?: Record<string, unknown>;
    }
  >;
  /** The cluster's admin user has this name. The user gets a client certificate, the role binding `okd-lab-admin` and, on OKD, a password. The default is `admin`. */
  adminUser?: string;
  /** The admin user logs in with this password. By default the lab generates one. Set your own with `pulumi config set --secret adminPassword`. */
  adminPassword?: string;
  /** This map lists up to 2000 logins beside the admin's, by name. */
  users?: Record<
    string,
    {
      /** The entry stands for this many users, whose names end in 01, 02 and so on. Without it, the entry is one user. */
      count?: number;
      /** When this is true, the user is the admin of a project of that name. Otherwise the user has no rights until you grant some. The default is `true`. */
      project?: boolean;
    }
  >;
  /** The lab applies the objects in these files and folders once the cluster is up. Give each as a path, or as a map with the keys below. */
  manifests?: (
    | string
    | {
        /** The objects come from this file, or from the files under this folder. */
        path?: string;
        /** Objects that name no namespace go into this one, which is made if it is missing. The default is `default`. */
        namespace?: string;
        /** Each user of this entry of `users` gets a copy of the objects, in their own project. */
        forUsers?: string;
        /** The OpenShift Templates among the objects get these values for their parameters. */
        parameters?: Record<string, string>;
      }
  )[];
  install?: {
    /** One `up` tries each phase of the install this many times before it gives up. The default is `3`. */
    attempts?: number;
    /** The lab installs these optional parts of OKD, and preloads their images. */
    components?: ("monitoring" | "service-catalog" | "metrics-server" | "metrics" | "logging")[];
    /** These Ansible inventory variables override the lab's own. `plan` rejects those that cannot work. */
    variables?: Record<string, unknown>;
    /** These are inventory variables too, but Ansible evaluates the Jinja in them, such as `{{ inventory_dir }}/ca.crt`. */
    expressions?: Record<string, unknown>;
    /** These files are copied to the first master as secrets, into `{{ inventory_dir }}`. Give a folder, or a map from a name there to a local file. The limit is 200 files and 1 MiB in all. */
    files?: string | Record<string, string>;
  };
  /** The lab starts from this pack, a path or a URL, and installs nothing. The pack's config then takes the place of the defaults. */
  startFrom?: string;
  /** The lab preloads these container images on every node. */
  extraImages?: string[];
  /** The lab runs on this hypervisor. The default is `LIBVIRT_DEFAULT_URI`, or else `qemu:///system`. With `qemu+ssh://`, the nodes are reached through that host. */
  libvirtUri?: string;
  sources?: {
    /** The nodes boot from this qcow2 cloud image, in place of CentOS 7 GenericCloud 2211. */
    guestImage?: string;
    /** `sources.guestImage` must have this SHA-256 checksum. */
    guestImageSha256?: string;
    /** This installer replaces openshift-ansible 3.11.1159-1. Give a folder, or a tar archive with one folder at its top. */
    installer?: string;
    /** This yum repository replaces the CentOS vault and EPEL's archive. It must hold CentOS 7, Origin 3.11 and Ansible 2.9, and its `epel-release` must be the one from CentOS extras. */
    rpms?: string;
    /** Container images come from this registry or folder. A registry (`http://HOST:5000/PREFIX`) holds each image without its original host name. A folder holds skopeo's `dir:` copies at `FOLDER/FULL-NAME`. */
    images?: string;
    /** `lab env` takes `oc` or `kubectl` from this folder or tar archive, in place of `oc` 3.11.0. */
    client?: string;
  };
  proxy?: {
    /** The lab uses this HTTP proxy, or no proxy if the value is `none`. The default is `HTTPS_PROXY`, or else `HTTP_PROXY`. If the URL has a password, set it with `pulumi config set --secret --path proxy.url`. */
    url?: string;
    /** These hosts are reached without the proxy, as the lab itself always is. The default is `NO_PROXY`. */
    noProxy?: string[];
    /** This PEM file holds the CA of a proxy that intercepts TLS. */
    caFile?: string;
  };
  /** The lab's storage pool is this folder on the hypervisor. By default it is under `/var/lib/libvirt/images`, where AppArmor and SELinux expect it. */
  storagePath?: string;
  addons?: {
    /** This add-on installs the etcd operator and one etcd cluster. Give `true` or a map of settings. */
    etcd?:
      | boolean
      | {
          /** The etcd cluster has this many members. The default is `3`. */
          size?: number;
          /** The etcd cluster runs this version of etcd. The default is `3.2.13`. */
          version?: string;
          /** The lab installs this version of the etcd operator. The default is `0.9.4`. */
          operatorVersion?: "0.9.3" | "0.9.4";
        };
    /** This add-on gives the cluster a default StorageClass on NFS. Give `true` or a map of settings. */
    nfs?:
      | boolean
      | {
          /** Volumes are stored on this NFS server, or else on the master. */
          server?: string;
          /** Your NFS server exports this path, as written in its `/etc/exports`. */
          path?: string;
          /** The `pool` provisioner makes a fixed set of NFS volumes and needs no image. The `dynamic` one makes a folder for each claim. The default is `pool`. */
          provisioner?: "pool" | "dynamic";
          /** The NFS pool has this many volumes. The default is `10`. */
          volumes?: number;
          /** When this is true, OKD's own registry keeps its images on NFS. The default is `false`. */
          registry?: boolean;
        };
    /** This add-on gives the lab an image registry that every node trusts. Give `true` or a map of settings. */
    registry?:
      | boolean
      | {
          /** These images are copied into the lab's registry, without their original host names. With your own registry, each node fetches the first image to check that it can pull. */
          images?: string[];
          /** The nodes use your own registry at this URL. By default the master runs one. */
          url?: string;
          /** This PEM file holds the CA of your own registry. */
          caFile?: string;
          /** The nodes log in to your own registry as this user. Set `password` too. */
          user?: string;
          /** The nodes log in to your own registry with this password. Set it with `pulumi config set --secret --path addons.registry.password`. */
          password?: string;
        };
    /** This add-on installs KubeSphere 2.1.1 on Kubernetes 1.17, and turns `addons.nfs` on. It takes its images from `registry` or `archive`. Give `true` or a map of settings. */
    kubesphere?:
      | boolean
      | {
          /** KubeSphere's images come from the registry at this URL. */
          registry?: string;
          /** KubeSphere's images come from this `docker save` archive. */
          archive?: string;
        };
  };
  /** When this is true, the nodes boot from a cached image that already has their packages and container images. The default is `true`. */
  preparedImages?: boolean;
  /** When this is true, a node below the minimum size gives only a warning, and OKD skips its memory and disk checks. The default is `false`. */
  allowUndersized?: boolean;
}
