import type * as k8s from '@kubernetes/client-node';
import { isEmptySelector, matchesSelector } from '@bayplan/cluster';
import { dnsLabel, labels } from './formats';
import { mountsHaveVolumes } from './pods';
import { atLeast, countOrPercent, countOrShare, must, rulesOf, withSpec, type Report } from './rule';

interface Selecting {
  readonly selector?: k8s.V1LabelSelector;
  readonly template?: k8s.V1PodTemplateSpec;
}

const count = atLeast(0);
const isZero = (amount: number | string) => Number.parseInt(String(amount), 10) === 0;

function selectsTemplate({ selector, template }: Selecting, report: Report): void {
  if (!selector || isEmptySelector(selector)) return report('selector', 'should select something');
  const matches = matchesSelector(selector, template?.metadata?.labels ?? {});
  report('selector', !matches && "does not match the template's labels");
}

/** For the kinds that keep their pods running. */
function longRunning(spec: Selecting, report: Report, claims?: string[]): void {
  const pod = spec.template?.spec;
  selectsTemplate(spec, report);
  report('template.spec.restartPolicy', (pod?.restartPolicy || 'Always') !== 'Always' && 'should be Always');
  report(
    'template.spec.activeDeadlineSeconds',
    pod?.activeDeadlineSeconds !== undefined && 'is only for Jobs and pods',
  );
  if (pod) mountsHaveVolumes(pod, 'template.spec', report, claims);
}

function deployment(spec: k8s.V1DeploymentSpec, report: Report): void {
  longRunning(spec, report);
  const { progressDeadlineSeconds = 600, minReadySeconds = 0 } = spec;
  report('progressDeadlineSeconds', progressDeadlineSeconds <= minReadySeconds && 'should exceed minReadySeconds');
}

interface RolloutSpec extends Selecting {
  readonly replicas?: number;
  readonly workloadRef?: object;
}

function argoRollout(spec: RolloutSpec, report: Report): void {
  const hasTemplate = Boolean(spec.template?.spec);
  if (spec.workloadRef) report('template', hasTemplate && 'should be left out beside a workloadRef');
  else if (hasTemplate) longRunning(spec, report);
  else report('template', 'is required, unless there is a workloadRef');
}

function onlyWhileRolling({ type, rollingUpdate }: { type?: string; rollingUpdate?: object }, report: Report): void {
  const isStray = rollingUpdate !== undefined && (type || 'RollingUpdate') !== 'RollingUpdate';
  report('rollingUpdate', isStray && 'is only for the type RollingUpdate; set it to null');
}

function daemonSetStrategy({ type, rollingUpdate = {} }: k8s.V1DaemonSetUpdateStrategy, report: Report): void {
  const { maxSurge = 0, maxUnavailable = 1 } = rollingUpdate;
  const isFaulty = type !== 'OnDelete' && isZero(maxSurge) === isZero(maxUnavailable);
  report('rollingUpdate', isFaulty && 'exactly one of maxSurge and maxUnavailable, which is 1 by default, should be 0');
}

function job(spec: k8s.V1JobSpec, report: Report): void {
  const pod = spec.template.spec;
  report(
    'template.spec.restartPolicy',
    (pod?.restartPolicy || 'Always') === 'Always' && 'should be OnFailure or Never',
  );
  const lacksCount = spec.completions === undefined && spec.parallelism !== undefined;
  report('completions', spec.completionMode === 'Indexed' && lacksCount && 'is required for Indexed');
  if (spec.manualSelector) selectsTemplate(spec, report);
  if (pod) mountsHaveVolumes(pod, 'template.spec', report);
}

const isSchedule = (text: string) => /^(@|(CRON_)?TZ=)/.test(text) || text.trim().split(/\s+/).length === 5;

export const WORKLOAD_RULES = {
  V1Deployment: withSpec,
  V1ReplicaSet: withSpec,
  V1ReplicationController: withSpec,
  V1StatefulSet: withSpec,
  V1DaemonSet: withSpec,
  V1Job: withSpec,
  V1CronJob: withSpec,
  V1JobTemplateSpec: withSpec,
  V1DeploymentSpec: rulesOf<k8s.V1DeploymentSpec>({
    required: ['selector', 'template'],
    fields: { replicas: count, minReadySeconds: count, revisionHistoryLimit: count, progressDeadlineSeconds: count },
    whole: deployment,
  }),
  V1DeploymentStrategy: rulesOf<k8s.V1DeploymentStrategy>({
    fields: { type: ['RollingUpdate', 'Recreate'] },
    whole: onlyWhileRolling,
  }),
  V1RollingUpdateDeployment: rulesOf<k8s.V1RollingUpdateDeployment>({
    fields: { maxSurge: countOrPercent, maxUnavailable: countOrShare },
    whole: ({ maxSurge = 1, maxUnavailable = 1 }, report) =>
      report('maxUnavailable', isZero(maxSurge) && isZero(maxUnavailable) && 'may not be 0 where maxSurge is 0'),
  }),
  V1Rollout: withSpec,
  V1RolloutSpec: rulesOf<RolloutSpec>({ fields: { replicas: count }, whole: argoRollout }),
  V1RolloutWorkloadRef: rulesOf<{ kind: string; name: string }>({ required: ['kind', 'name'] }),
  V1RolloutStrategy: rulesOf<{ canary?: object; blueGreen?: object }>({
    whole: ({ canary, blueGreen }, report) =>
      report('blueGreen', canary && blueGreen && 'may not be given beside canary'),
  }),
  V1ReplicaSetSpec: rulesOf<k8s.V1ReplicaSetSpec>({
    required: ['selector', 'template'],
    fields: { replicas: count, minReadySeconds: count },
    whole: (spec, report) => longRunning(spec, report),
  }),
  V1ReplicationControllerSpec: rulesOf<k8s.V1ReplicationControllerSpec>({
    required: ['template'],
    fields: { replicas: count, minReadySeconds: count, selector: labels },
    whole({ selector = {}, template }, report) {
      const matchLabels = Object.keys(selector).length > 0 ? selector : template?.metadata?.labels;
      longRunning({ selector: { matchLabels }, template }, report);
    },
  }),
  V1StatefulSetSpec: rulesOf<k8s.V1StatefulSetSpec>({
    required: ['selector', 'template'],
    fields: {
      replicas: count,
      minReadySeconds: count,
      serviceName: dnsLabel,
      podManagementPolicy: ['OrderedReady', 'Parallel'],
    },
    whole(spec, report) {
      const claims = spec.volumeClaimTemplates?.flatMap(({ metadata }) => metadata?.name ?? []);
      longRunning(spec, report, claims);
    },
  }),
  V1StatefulSetUpdateStrategy: rulesOf<k8s.V1StatefulSetUpdateStrategy>({
    fields: { type: ['RollingUpdate', 'OnDelete'] },
    whole: onlyWhileRolling,
  }),
  V1RollingUpdateStatefulSetStrategy: rulesOf<k8s.V1RollingUpdateStatefulSetStrategy>({ fields: { partition: count } }),
  V1StatefulSetPersistentVolumeClaimRetentionPolicy: rulesOf<k8s.V1StatefulSetPersistentVolumeClaimRetentionPolicy>({
    fields: { whenDeleted: ['Retain', 'Delete'], whenScaled: ['Retain', 'Delete'] },
  }),
  V1DaemonSetSpec: rulesOf<k8s.V1DaemonSetSpec>({
    required: ['selector', 'template'],
    fields: { minReadySeconds: count, revisionHistoryLimit: count },
    whole: (spec, report) => longRunning(spec, report),
  }),
  V1DaemonSetUpdateStrategy: rulesOf<k8s.V1DaemonSetUpdateStrategy>({
    fields: { type: ['RollingUpdate', 'OnDelete'] },
    whole: daemonSetStrategy,
  }),
  V1RollingUpdateDaemonSet: rulesOf<k8s.V1RollingUpdateDaemonSet>({
    fields: { maxSurge: countOrShare, maxUnavailable: countOrShare },
  }),
  V1JobSpec: rulesOf<k8s.V1JobSpec>({
    required: ['template'],
    fields: {
      parallelism: count,
      completions: count,
      backoffLimit: count,
      activeDeadlineSeconds: count,
      ttlSecondsAfterFinished: count,
      completionMode: ['NonIndexed', 'Indexed'],
    },
    whole: job,
  }),
  V1CronJobSpec: rulesOf<k8s.V1CronJobSpec>({
    required: ['schedule', 'jobTemplate'],
    fields: {
      schedule: must(isSchedule, 'should have five fields, or be a name such as @daily'),
      concurrencyPolicy: ['Allow', 'Forbid', 'Replace'],
      startingDeadlineSeconds: count,
      successfulJobsHistoryLimit: count,
      failedJobsHistoryLimit: count,
    },
  }),
};
