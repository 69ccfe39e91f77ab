import type { LabelSelector, NodeSelector, NodeSelectorTerm, Requirement } from '../records/common';
import type {
  Affinity,
  NodeAffinity,
  PodAffinity,
  PodAffinityTerm,
  SpreadConstraint,
  Toleration,
} from '../records/pod';
import { each, integer, labels, object, optionalObject, text, texts, unlessBlank, type Fields } from './fields';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

const readRequirement = (raw: Fields): Requirement => ({
  key: text(raw, 'key') ?? '',
  operator: text(raw, 'operator') ?? '',
  values: texts(raw, 'values'),
});

export function readSelector(parent: Fields, field: string): LabelSelector | undefined {
  const raw = optionalObject(parent, field);
  return (
    raw && { matchLabels: labels(raw, 'matchLabels'), matchExpressions: each(raw, 'matchExpressions', readRequirement) }
  );
}

const readNodeTerm = (raw: Fields): NodeSelectorTerm => ({
  matchExpressions: each(raw, 'matchExpressions', readRequirement),
  matchFields: each(raw, 'matchFields', readRequirement),
});

export function readNodeSelector(parent: Fields, field: string): NodeSelector | undefined {
  const raw = optionalObject(parent, field);
  return raw && { nodeSelectorTerms: each(raw, 'nodeSelectorTerms', readNodeTerm) ?? [] };
}

const readNodeAffinity = (raw: Fields): NodeAffinity | undefined =>
  unlessBlank({
    [REQUIRED]: readNodeSelector(raw, REQUIRED),
    [PREFERRED]: each(raw, PREFERRED, (term) => ({
      weight: integer(term, 'weight') ?? 0,
      preference: readNodeTerm(object(term, 'preference')),
    })),
  });

const readPodTerm = (raw: Fields): PodAffinityTerm => ({
  topologyKey: text(raw, 'topologyKey') ?? '',
  labelSelector: readSelector(raw, 'labelSelector'),
  namespaces: texts(raw, 'namespaces'),
  namespaceSelector: readSelector(raw, 'namespaceSelector'),
  matchLabelKeys: texts(raw, 'matchLabelKeys'),
  mismatchLabelKeys: texts(raw, 'mismatchLabelKeys'),
});

const readPodAffinity = (raw: Fields): PodAffinity | undefined =>
  unlessBlank({
    [REQUIRED]: each(raw, REQUIRED, readPodTerm),
    [PREFERRED]: each(raw, PREFERRED, (term) => ({
      weight: integer(term, 'weight') ?? 0,
      podAffinityTerm: readPodTerm(object(term, 'podAffinityTerm')),
    })),
  });

export function readAffinity(spec: Fields): Affinity | undefined {
  const raw = optionalObject(spec, 'affinity');
  if (!raw) return undefined;
  return unlessBlank({
    nodeAffinity: readNodeAffinity(object(raw, 'nodeAffinity')),
    podAffinity: readPodAffinity(object(raw, 'podAffinity')),
    podAntiAffinity: readPodAffinity(object(raw, 'podAntiAffinity')),
  });
}

export const readToleration = (raw: Fields): Toleration => ({
  key: text(raw, 'key'),
  operator: text(raw, 'operator'),
  value: text(raw, 'value'),
  effect: text(raw, 'effect'),
  tolerationSeconds: integer(raw, 'tolerationSeconds'),
});

export const readSpreadConstraint = (raw: Fields): SpreadConstraint => ({
  topologyKey: text(raw, 'topologyKey') ?? '',
  maxSkew: integer(raw, 'maxSkew') ?? 1,
  whenUnsatisfiable: raw['whenUnsatisfiable'] === 'ScheduleAnyway' ? 'ScheduleAnyway' : 'DoNotSchedule',
  labelSelector: readSelector(raw, 'labelSelector'),
  minDomains: integer(raw, 'minDomains'),
  nodeAffinityPolicy: text(raw, 'nodeAffinityPolicy'),
  nodeTaintsPolicy: text(raw, 'nodeTaintsPolicy'),
  matchLabelKeys: texts(raw, 'matchLabelKeys'),
});
