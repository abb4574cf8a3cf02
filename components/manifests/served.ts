/**
 * The kinds that each cluster serves by itself, by API version. Those of 1.11 are from OKD 3.11's OpenAPI document, and
 * the others are from their servers' discovery. Tests hold 1.11's and 1.17's to those sources.
 */
export const SERVED = {
  "1.11": {
    "admissionregistration.k8s.io/v1beta1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1beta1": "CustomResourceDefinition",
    "apiregistration.k8s.io/v1": "APIService",
    "apiregistration.k8s.io/v1beta1": "APIService",
    "apps.openshift.io/v1": "DeploymentConfig",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "apps/v1beta1": "ControllerRevision Deployment StatefulSet",
    "apps/v1beta2": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "authorization.openshift.io/v1": `ClusterRole ClusterRoleBinding Role RoleBinding RoleBindingRestriction`,
    "autoscaling/v1": "HorizontalPodAutoscaler",
    "autoscaling/v2beta1": "HorizontalPodAutoscaler",
    "batch/v1": "Job",
    "batch/v1beta1": "CronJob",
    "build.openshift.io/v1": "Build BuildConfig",
    "certificates.k8s.io/v1beta1": "CertificateSigningRequest",
    "events.k8s.io/v1beta1": "Event",
    "extensions/v1beta1": `DaemonSet Deployment Ingress NetworkPolicy PodSecurityPolicy ReplicaSet`,
    "image.openshift.io/v1": "Image ImageStream ImageStreamTag",
    "network.openshift.io/v1": "ClusterNetwork EgressNetworkPolicy HostSubnet NetNamespace",
    "networking.k8s.io/v1": "NetworkPolicy",
    "oauth.openshift.io/v1": `OAuthAccessToken OAuthAuthorizeToken OAuthClient OAuthClientAuthorization`,
    "policy/v1beta1": "PodDisruptionBudget PodSecurityPolicy",
    "project.openshift.io/v1": "Project",
    "quota.openshift.io/v1": "ClusterResourceQuota",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "rbac.authorization.k8s.io/v1beta1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "route.openshift.io/v1": "Route",
    "scheduling.k8s.io/v1beta1": "PriorityClass",
    "security.openshift.io/v1": "RangeAllocation SecurityContextConstraints",
    "storage.k8s.io/v1": "StorageClass",
    "storage.k8s.io/v1beta1": "StorageClass VolumeAttachment",
    "template.openshift.io/v1": "BrokerTemplateInstance Template TemplateInstance",
    "user.openshift.io/v1": "Group Identity User UserIdentityMapping",
    v1: `ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod
      PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount`,
  },
  "1.17": {
    "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "admissionregistration.k8s.io/v1beta1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "apiextensions.k8s.io/v1beta1": "CustomResourceDefinition",
    "apiregistration.k8s.io/v1": "APIService",
    "apiregistration.k8s.io/v1beta1": "APIService",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "autoscaling/v1": "HorizontalPodAutoscaler",
    "autoscaling/v2beta1": "HorizontalPodAutoscaler",
    "autoscaling/v2beta2": "HorizontalPodAutoscaler",
    "batch/v1": "Job",
    "batch/v1beta1": "CronJob",
    "certificates.k8s.io/v1beta1": "CertificateSigningRequest",
    "coordination.k8s.io/v1": "Lease",
    "coordination.k8s.io/v1beta1": "Lease",
    "discovery.k8s.io/v1beta1": "EndpointSlice",
    "events.k8s.io/v1beta1": "Event",
    "extensions/v1beta1": "Ingress",
    "networking.k8s.io/v1": "NetworkPolicy",
    "networking.k8s.io/v1beta1": "Ingress",
    "node.k8s.io/v1beta1": "RuntimeClass",
    "policy/v1beta1": "PodDisruptionBudget PodSecurityPolicy",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "rbac.authorization.k8s.io/v1beta1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "scheduling.k8s.io/v1": "PriorityClass",
    "scheduling.k8s.io/v1beta1": "PriorityClass",
    "storage.k8s.io/v1": "CSINode StorageClass VolumeAttachment",
    "storage.k8s.io/v1beta1": "CSIDriver CSINode StorageClass VolumeAttachment",
    v1: `ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod
      PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount`,
  },
  "1.34": {
    "admissionregistration.k8s.io/v1": `MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
      ValidatingWebhookConfiguration`,
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "apiregistration.k8s.io/v1": "APIService",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "autoscaling/v1": "HorizontalPodAutoscaler",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "CronJob Job",
    "certificates.k8s.io/v1": "CertificateSigningRequest",
    "coordination.k8s.io/v1": "Lease",
    "discovery.k8s.io/v1": "EndpointSlice",
    "events.k8s.io/v1": "Event",
    "flowcontrol.apiserver.k8s.io/v1": "FlowSchema PriorityLevelConfiguration",
    "networking.k8s.io/v1": "IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR",
    "node.k8s.io/v1": "RuntimeClass",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "resource.k8s.io/v1": "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": `CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass`,
    v1: `ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod
      PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount`,
  },
};

/** Those of the kinds above that belong to no namespace. */
export const CLUSTER_WIDE = `APIService BrokerTemplateInstance CSIDriver CSINode CertificateSigningRequest ClusterNetwork
  ClusterResourceQuota ClusterRole ClusterRoleBinding CustomResourceDefinition DeviceClass FlowSchema
  Group HostSubnet IPAddress Identity Image IngressClass MutatingWebhookConfiguration Namespace
  NetNamespace Node OAuthAccessToken OAuthAuthorizeToken OAuthClient OAuthClientAuthorization
  PersistentVolume PodSecurityPolicy PriorityClass PriorityLevelConfiguration Project RangeAllocation
  ResourceSlice RuntimeClass SecurityContextConstraints ServiceCIDR StorageClass User
  UserIdentityMapping ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
  ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`;
