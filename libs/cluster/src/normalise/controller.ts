import type { ControllerKind, ControllerRecord } from '../records/objects';
import {
  condition,
  each,
  flag,
  integer,
  intOrPercent,
  labels,
  object,
  optionalObject,
  text,
  type Fields,
} from './fields';
import { readLabels, readMetadata } from './metadata';
import { readPodSpec } from './pod-spec';
import { readSelector } from './rules';

/** With the API server's defaults, which a manifest does not have yet. */
function readStrategy(kind: ControllerKind, spec: Fields): ControllerRecord['strategy'] {
  if (kind !== 'Deployment' && kind !== 'StatefulSet' && kind !== 'DaemonSet') return undefined;
  const strategy = object(spec, kind === 'Deployment' ? 'strategy' : 'updateStrategy');
  const type = text(strategy, 'type') ?? 'RollingUpdate';
  if (type !== 'RollingUpdate') return { type };
  const rolling = object(strategy, 'rollingUpdate');
  return {
    type,
    maxSurge: intOrPercent(rolling, 'maxSurge') ?? (kind === 'Deployment' ? '25%' : 0),
    maxUnavailable: intOrPercent(rolling, 'maxUnavailable') ?? (kind === 'Deployment' ? '25%' : 1),
    partition: integer(rolling, 'partition') || undefined,
  };
}

function readReplicas(kind: ControllerKind, spec: Fields): number | undefined {
  if (kind === 'DaemonSet' || kind === 'CronJob') return undefined;
  return integer(spec, kind === 'Job' ? 'parallelism' : 'replicas') ?? 1;
}

export function readController(raw: Fields, kind: ControllerKind): ControllerRecord {
  const [spec, status] = [object(raw, 'spec'), object(raw, 'status')];
  const template = optionalObject(kind === 'CronJob' ? object(object(spec, 'jobTemplate'), 'spec') : spec, 'template');
  return {
    kind,
    ...readMetadata(raw, kind),
    replicas: readReplicas(kind, spec),
    selector:
      kind === 'ReplicationController' ? { matchLabels: labels(spec, 'selector') } : readSelector(spec, 'selector'),
    template: template && {
      labels: readLabels(object(template, 'metadata')),
      spec: readPodSpec(object(template, 'spec')),
    },
    strategy: readStrategy(kind, spec),
    paused: flag(spec['paused'] ?? spec['suspend']),
    stalled: flag(condition(status, 'Progressing')['reason'] === 'ProgressDeadlineExceeded'),
    updateRevision: text(status, 'updateRevision'),
    claimTemplates: each(spec, 'volumeClaimTemplates', (claim) => text(object(claim, 'metadata'), 'name') ?? ''),
    parallelPodManagement: flag(spec['podManagementPolicy'] === 'Parallel'),
  };
}
