# The patch for each pod of the control plane on an emulated master.
apiVersion: v1
kind: Pod
metadata: { name: COMPONENT, namespace: kube-system }
spec:
  containers:
    - name: COMPONENT
      # It would answer probes too late, and be killed over and over.
      livenessProbe: null
      readinessProbe: null
      startupProbe: null
      # No threads that spin or signal each other, and fewer garbage collections. init.sh adds etcd's own to this list.
      env:
        - { name: GOMAXPROCS, value: "1" }
        - { name: GOGC, value: "300" }
        - { name: GODEBUG, value: asyncpreemptoff=1 }
        # The controller manager exits if a ping to a busy API server goes unanswered.
        - { name: HTTP2_READ_IDLE_TIMEOUT_SECONDS, value: "0" }
