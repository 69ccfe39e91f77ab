/** cAdvisor's, which each kubelet serves. */
export const CADVISOR = {
  cpu: 'container_cpu_usage_seconds_total',
  memory: 'container_memory_working_set_bytes',
  periods: 'container_cpu_cfs_periods_total',
  throttledPeriods: 'container_cpu_cfs_throttled_periods_total',
  startedAt: 'container_start_time_seconds',
};

/** The kubelet's own, for where cAdvisor's series of the root cgroup are dropped. */
export const KUBELET = { nodeCpu: 'node_cpu_usage_seconds_total', nodeMemory: 'node_memory_working_set_bytes' };

/** Those of kube-state-metrics. */
export const STATE = {
  podOwner: 'kube_pod_owner',
  replicaSetOwner: 'kube_replicaset_owner',
  jobOwner: 'kube_job_owner',
  controllerOwner: 'kube_replicationcontroller_owner',
  startedAt: 'kube_pod_container_state_started',
  endReason: 'kube_pod_container_status_terminated_reason',
  lastEndReason: 'kube_pod_container_status_last_terminated_reason',
  lastEndedAt: 'kube_pod_container_status_last_terminated_timestamp',
  restarts: 'kube_pod_container_status_restarts_total',
  limits: 'kube_pod_container_resource_limits',
};
