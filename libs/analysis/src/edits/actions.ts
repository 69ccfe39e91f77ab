import {
  controllerOf,
  imaginedPod,
  isActive,
  share,
  type ClusterRecord,
  type ClusterView,
  type NodeRecord,
  type PodTemplate,
} from '@bayplan/cluster';
import {
  CORDON_TAINT,
  inPlaceRestartOf,
  nextRevision,
  nodesLike,
  purposeOf,
  restartOf,
  rolloutOf,
  uncordoned,
  type Action,
} from '@bayplan/simulator';
import { loosened } from './budget-edits';
import { patchesWorkload, replacesPods, stuckPods, type Change } from './change';
import { isClusterEdit, type ClusterEdit } from './edit';
import { actionsOfRaise } from './limit-edits';
import { EditTarget } from './target';

// What the simulator is to do for a change.

const mended = (node: NodeRecord): NodeRecord => ({
  ...node,
  ready: true,
  pressures: undefined,
  taints: node.taints.filter((taint) => taint.key === CORDON_TAINT || purposeOf(taint) !== 'unwell'),
});

/** A claim that is bound to a volume which every node can mount. */
function boundClaim(namespace: string, name: string): ClusterRecord[] {
  const volumeName = `imagined-${namespace}-${name}`;
  const claim = {
    uid: volumeName,
    labels: {},
    namespace,
    name,
    volumeName,
    accessModes: ['ReadWriteMany'],
    phase: 'Bound',
  };
  return [
    { kind: 'PersistentVolume', uid: volumeName, labels: {}, namespace: '', name: volumeName },
    { kind: 'PersistentVolumeClaim', ...claim },
  ];
}

/** A new revision with the same template, as `kubectl rollout restart` makes. */
export function restart({ workload, template: newest }: EditTarget, view: ClusterView): Action[] {
  const template = controllerOf(view, workload)?.template ?? newest;
  return template ? [{ type: 'roll-out', rollout: restartOf(view, workload, template) }] : [];
}

function actionsOfEdit(target: EditTarget, edit: ClusterEdit): Action[] {
  const { view, workload } = target;
  // Two edits may be for one node, as when it is both cordoned and unwell.
  const put = (nodes: readonly NodeRecord[], change: (node: NodeRecord) => NodeRecord): Action[] => [
    { type: 'change-nodes', nodes, change },
  ];
  switch (edit.type) {
    case 'delete-pods':
    case 'move-pods':
      return [{ type: 'delete-pods', pods: edit.pods }];
    case 'restart': {
      const { controller } = target.facts;
      const inPlace = controller?.kind === 'Rollout' && inPlaceRestartOf(view, controller);
      return inPlace ? [{ type: 'roll-out', rollout: inPlace }] : restart(target, view);
    }
    case 'uncordon':
      return put(edit.nodes, uncordoned);
    case 'mend-nodes':
      return put(edit.nodes, mended);
    case 'taint-nodes':
      return put(edit.nodes, (node) => ({ ...node, taints: [...node.taints, edit.taint] }));
    case 'delete-nodes':
      return [{ type: 'delete-nodes', nodes: edit.nodes }];
    case 'add-nodes':
      return [{ type: 'add-nodes', nodes: nodesLike(view, edit.like, edit.count), like: edit.like }];
    case 'raise-limits':
      return actionsOfRaise(view, edit);
    case 'provide-claims':
      return [{ type: 'put', records: edit.claims.flatMap((claim) => boundClaim(workload.namespace, claim)) }];
    case 'loosen-budget':
      return [{ type: 'put', records: [loosened(edit)] }];
  }
}

/** Nothing replaces the pods of a Job or a bare pod with changed ones, so someone is taken to make them anew. */
function recreate({ view, workload, facts }: EditTarget, template: PodTemplate): Action[] {
  const old = facts.unbound.length > 0 ? facts.unbound : facts.pods.filter(isActive);
  const revision = nextRevision(view, workload, template);
  const { namespace, kind, name } = workload;
  // Between its runs a CronJob has no pod, and its next must fit all the same.
  const models = old.length > 0 ? old : [{ name: `${name}~new`, owner: { kind, name } }];
  const pods = models.map((model) => imaginedPod(namespace, model.name, { ...revision, owner: model.owner }));
  return [
    { type: 'forget-pods', pods: old },
    { type: 'create-pods', pods },
  ];
}

function actionsOfPatch(target: EditTarget, change: Change): Action[] {
  const { view, workload, facts } = target;
  const { controller, placement } = facts;
  const { spec, strategy, replicas } = change.after;
  const template = { labels: (controller?.template ?? target.template)?.labels ?? {}, spec: share(spec) };
  const changed = controller && { ...controller, template, strategy, replicas };
  if (changed?.kind === 'DaemonSet') return [{ type: 'apply-workload', controller: changed }];
  if (!placement.hasSpread || workload.kind === 'Pod') return recreate(target, template);
  if (replicas !== undefined && replicas < (change.before.replicas ?? 0))
    return [{ type: 'scale', workload, replicas }];
  return [
    { type: 'delete-pods', pods: stuckPods(target, change) },
    { type: 'roll-out', rollout: changed ? rolloutOf(view, changed) : restartOf(view, workload, template) },
  ];
}

/** A rollout that is under way goes on once it can, and pods that were refused are tried again. */
function carryOn({ view, facts }: EditTarget): Action[] {
  const { controller } = facts;
  return controller?.template && controller.kind !== 'DaemonSet' && facts.placement.hasSpread && facts.isStuckInRollout
    ? [{ type: 'roll-out', rollout: rolloutOf(view, { ...controller, template: controller.template }) }]
    : [{ type: 'schedule-pending', pods: facts.unbound }];
}

export function actionsOf(target: EditTarget, change: Change): Action[] {
  const actions = change.edits.filter(isClusterEdit).flatMap((edit) => actionsOfEdit(target, edit));
  if (patchesWorkload(change)) return [...actions, ...actionsOfPatch(target, change)];
  return replacesPods(change) ? actions : [...actions, ...carryOn(target)];
}
