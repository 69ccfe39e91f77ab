import { templateHashOf, type Container, type PodSpec } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { isHealthy, rollingLimits } from '@bayplan/simulator';
import { mapConstraints, PREFERRED, REQUIRED, unlessEmpty, type Draft } from './draft';
import type { ResourceChanges, WorkloadEdit } from './edit';
import { countsOwnPods, ownSelector } from './own-pods';
import {
  addAntiAffinity,
  allowNodeLabel,
  avoidNodes,
  changeHardConstraints,
  changeRuleAt,
  countOneRevision,
  honor,
  soften,
  spreadOver,
  withoutNodeSelector,
  withRequiredNodes,
} from './rule-edits';
import { EditTarget } from './target';

const mapContainers = (spec: PodSpec, change: (container: Container) => Container): PodSpec => ({
  ...spec,
  containers: spec.containers.map(change),
  initContainers: spec.initContainers?.map(change),
});

export const resized = (spec: PodSpec, changes: ResourceChanges): PodSpec =>
  mapContainers(spec, (container) => {
    const change = changes.get(container.name);
    if (!change) return container;
    const requests = { ...container.requests, ...change.requests };
    return { ...container, requests, limits: { ...container.limits, ...change.limits }, resizing: undefined };
  });

function replaceInPlace({ view, facts }: EditTarget, draft: Draft, allowsForPending = false): Draft {
  const { controller, pods, refused } = facts;
  const limits = controller && templateHashOf(controller.kind) ? rollingLimits(controller) : undefined;
  // Pods that fit nowhere use up maxUnavailable, so it may have to be higher for any running pod to leave.
  const missing = (controller?.replicas ?? 0) - pods.filter((pod) => isHealthy(view, pod)).length;
  const needed = 1 + (allowsForPending ? Math.max(0, Math.min(missing, refused.length)) : 0);
  if (!limits || !draft.strategy || (limits.maxSurge === 0 && limits.maxUnavailable >= needed)) return draft;
  const maxUnavailable = limits.maxUnavailable >= needed ? draft.strategy.maxUnavailable : needed;
  return { ...draft, strategy: { ...draft.strategy, maxSurge: 0, maxUnavailable } };
}

function allowStableNodes(draft: Draft): Draft {
  const { strategy } = draft;
  const field = strategy?.canary ? 'canary' : 'blueGreen';
  if (!strategy?.[field]?.antiAffinity?.[REQUIRED]) return draft;
  const antiAffinity = { [PREFERRED]: { weight: 100 } };
  return { ...draft, strategy: { ...strategy, [field]: { ...strategy[field], antiAffinity } } };
}

type SpecEdit = Exclude<WorkloadEdit, { type: 'replace-in-place' | 'allow-stable-nodes' | 'set-replicas' }>;

function editSpec(target: EditTarget, spec: PodSpec, edit: SpecEdit): PodSpec {
  switch (edit.type) {
    case 'add-anti-affinity':
      return addAntiAffinity(target, spec, edit);
    case 'spread':
      return spreadOver(target, spec, edit);
    case 'tighten-skew':
      return mapConstraints(spec, (rule) =>
        rule.topologyKey === edit.topologyKey && countsOwnPods(target, rule) ? { ...rule, maxSkew: 1 } : rule,
      );
    case 'raise-skew':
      return changeHardConstraints(spec, edit.topologyKey, () => ({ maxSkew: edit.to }));
    case 'set-min-domains':
      return changeHardConstraints(spec, edit.topologyKey, () => ({ minDomains: edit.minDomains }));
    case 'honor':
      return honor(target, spec, edit);
    case 'soften':
      return soften(spec, edit);
    case 'count-one-revision':
      return countOneRevision(target, spec);
    case 'select-own-pods': {
      const own = { labelSelector: ownSelector(target), namespaces: undefined, namespaceSelector: undefined };
      return changeRuleAt(spec, edit.rule, (rule) => ({ ...rule, ...own }));
    }
    case 'move-rule':
      return changeRuleAt(spec, edit.rule, (rule) => ({ ...rule, topologyKey: edit.topologyKey }));
    case 'remove-rule':
      return changeRuleAt(spec, edit.rule, () => undefined);
    case 'avoid-nodes':
      return avoidNodes(spec, edit);
    case 'correct-node-selector':
      return { ...spec, nodeSelector: { ...spec.nodeSelector, [edit.key]: edit.to } };
    case 'remove-node-selector':
      return withoutNodeSelector(spec, edit.key);
    case 'allow-node-label':
      return allowNodeLabel(spec, edit);
    case 'remove-node-affinity':
      return withRequiredNodes(spec, undefined);
    case 'tolerate': {
      const { key, value, effect } = edit.taint;
      return { ...spec, tolerations: [...(spec.tolerations ?? []), { key, operator: 'Equal', value, effect }] };
    }
    case 'lower-request': {
      const requests = { [edit.resource]: edit.to };
      if (edit.container) return resized(spec, new Map([[edit.container, { requests }]]));
      return { ...spec, podRequests: { ...spec.podRequests, ...requests } };
    }
    case 'resize':
      return resized(spec, edit.changes);
    case 'remove-host-port':
      return mapContainers(spec, (container) => ({
        ...container,
        hostPorts: unlessEmpty((container.hostPorts ?? []).filter((port) => !sameContent(port, edit.port))),
      }));
    case 'set-priority-class':
      return { ...spec, priorityClassName: edit.name, priority: undefined };
  }
}

export function applyEdit(target: EditTarget, draft: Draft, edit: WorkloadEdit): Draft {
  if (edit.type === 'replace-in-place') return replaceInPlace(target, draft, edit.allowsForPending);
  if (edit.type === 'allow-stable-nodes') return allowStableNodes(draft);
  if (edit.type === 'set-replicas') return { ...draft, replicas: edit.to };
  return { ...draft, spec: editSpec(target, draft.spec, edit) };
}
