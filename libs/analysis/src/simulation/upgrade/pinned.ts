// What cannot follow a pool onto its new nodes. It goes by the rules, so it also finds what lies beyond a blocked drain.
import {
  classOf,
  controllerOf,
  isActive,
  isTemplateOnly,
  labelOf,
  matchesNodeSelector,
  meetsRequirement,
  tolerates,
  volumeOf,
  workloadKey,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type PodSpec,
  type WorkloadRef,
} from '@bayplan/cluster';
import { byName, memoise, type Work } from '@bayplan/common';
import { agree, listed } from '@bayplan/format';
import { formatTaint } from '@bayplan/scheduler';
import { lastingTaints, wantsNode } from '@bayplan/simulator';
import { EditTarget, REQUIRED, type Edit } from '../../edits';
import { eligibleNodes } from '../../spread';
import type { Succession } from './new-nodes';
import type { ReplacedPool } from './replace-pool';

export interface Pin {
  readonly workload: WorkloadRef;
  /** Its pods that are held. */
  readonly pods: number;
  readonly by: 'selector' | 'taint' | 'volume';
  readonly message: string;
  /** What should free it. They leave it able to run on the old nodes, so they can be made beforehand. */
  readonly edits: readonly Edit[];
}

interface Obstacle {
  readonly by: Pin['by'];
  readonly clause: string;
  readonly edit: Edit;
}

interface Scene extends ReplacedPool {
  readonly oldNames: ReadonlySet<string>;
  readonly newNames: ReadonlySet<string>;
  /** The cluster's nodes once the whole pool is replaced. */
  readonly finished: ClusterView;
}

/** They can have pods later that they do not have now. */
const KINDS_THAT_WAIT = ['CronJob', 'Deployment', 'Rollout', 'StatefulSet'];

/** Each new node has a host name of its own, so no list of values would do for that. */
function valuesAmong(heirs: readonly NodeRecord[], key: string): string[] | undefined {
  const values = heirs.map((heir) => labelOf(heir.labels, key));
  const isUsable = (value: string | undefined, i: number): value is string => !!value && value !== heirs[i]?.name;
  return values.every(isUsable) ? [...new Set(values)].sort() : undefined;
}

function selectorObstacles(spec: PodSpec, { old, heirs }: Succession, heir: NodeRecord): Obstacle[] {
  const obstacle = (key: string, clause: string, otherwise: Edit): Obstacle => {
    const values = valuesAmong(heirs, key);
    return { by: 'selector', clause, edit: values ? { type: 'allow-node-label', key, values } : otherwise };
  };
  const selectors = Object.entries(spec.nodeSelector ?? {})
    .filter(([key, value]) => labelOf(heir.labels, key) !== value)
    .map(([key, value]) =>
      obstacle(key, `it selects ${key}=${value}`, { type: 'remove-node-selector', key, value, matchesNoNode: false }),
    );
  const required = spec.affinity?.nodeAffinity?.[REQUIRED];
  if (matchesNodeSelector(required, heir)) return selectors;
  const removal: Edit = { type: 'remove-node-affinity', matchesNoNode: false };
  const term = required?.nodeSelectorTerms.find((each) => matchesNodeSelector({ nodeSelectorTerms: [each] }, old));
  const unmet = (term?.matchExpressions ?? []).filter(
    (each) => !meetsRequirement(each, labelOf(heir.labels, each.key)),
  );
  if (unmet.length === 0 || unmet.some(({ operator }) => operator !== 'In'))
    return [...selectors, { by: 'selector', clause: 'its node affinity rules the new nodes out', edit: removal }];
  return [
    ...selectors,
    ...unmet.map(({ key, values = [] }) =>
      obstacle(key, `its node affinity needs ${key}=${values.join(' or ')}`, removal),
    ),
  ];
}

function pinByRules(workload: WorkloadRef, pods: number, spec: PodSpec, succession: Succession): Pin | undefined {
  const [heir] = succession.heirs;
  if (!heir) return undefined;
  const taints = heir.taints.filter((taint) => taint.effect !== 'PreferNoSchedule' && !tolerates(spec, taint));
  const obstacles = [
    ...selectorObstacles(spec, succession, heir),
    ...taints.map((taint): Obstacle => ({
      by: 'taint',
      clause: `it does not tolerate the new nodes' taint ${formatTaint(taint)}`,
      edit: { type: 'tolerate', taint, isSelected: true },
    })),
  ];
  const lead = workload.kind === 'DaemonSet' ? 'The new nodes get no pod of it' : 'It cannot run on the new nodes';
  const message = `${lead}: ${listed(obstacles.map(({ clause }) => clause))}.`;
  return obstacles[0] && { workload, pods, by: obstacles[0].by, message, edits: obstacles.map(({ edit }) => edit) };
}

const successionByName = memoise(({ successions }: Scene) => new Map(successions.map((each) => [each.old.name, each])));

/** Where the pool shrinks, another node's heirs stand for those that this one lacks. */
function successionAt(scene: Scene, node: string | undefined): Succession | undefined {
  const own = successionByName(scene).get(node ?? '');
  return own?.heirs.length === 0 ? { ...own, heirs: scene.successions[0]?.heirs ?? [] } : own;
}

function pinOfDaemons(scene: Scene, target: EditTarget, pods: readonly PodRecord[]): Pin | undefined {
  const { spec: own } = target.draft;
  // A pod's affinity names its node, whatever the DaemonSet's says.
  const template = { labels: {}, spec: target.facts.controller ? own : { ...own, affinity: undefined } };
  const left = pods
    .flatMap(({ node }) => successionAt(scene, node) ?? [])
    .filter(({ old, heirs }) => wantsNode(template, { ...old, taints: lastingTaints(old) }) && heirs.length > 0)
    .filter(({ heirs }) => !heirs.some((heir) => wantsNode(template, heir)));
  return left[0] && pinByRules(target.workload, left.length, template.spec, left[0]);
}

function pinOfReplicas(scene: Scene, target: EditTarget, pods: readonly PodRecord[], isStranded: boolean) {
  const { before, finished, oldNames, newNames } = scene;
  const { workload, template } = target;
  if (!template) return undefined;
  const named = controllerOf(before, workload)?.template?.spec.nodeName;
  if (named && oldNames.has(named)) {
    const message = `It cannot run on the new nodes: its template names the node ${named}.`;
    return { workload, pods: pods.length, by: 'selector', message, edits: [] } satisfies Pin;
  }
  const places = eligibleNodes(finished, template.spec);
  // Other pools will do, as long as they have the room.
  if (places.some((node) => (isStranded ? newNames.has(node.name) : classOf(node) === 'regular'))) return undefined;
  const home = pods[0]?.node ?? eligibleNodes(before, template.spec).find(({ name }) => oldNames.has(name))?.name;
  const succession = successionAt(scene, home);
  return succession && pinByRules(workload, pods.length, template.spec, succession);
}

function pinOfVolumes({ before, finished }: Scene, workload: WorkloadRef, pods: readonly PodRecord[]): Pin | undefined {
  const isLeftBehind = (name: string) => {
    const claim = before.get('PersistentVolumeClaim', workload.namespace, name);
    const affinity = claim && volumeOf(before, claim)?.nodeAffinity;
    return affinity !== undefined && !finished.nodes().some((node) => matchesNodeSelector(affinity, node));
  };
  // Ephemeral volumes are not among these, and are made anew with their pods.
  const held = pods.map(({ spec }) => (spec.claims ?? []).filter(isLeftBehind));
  const claims = [...new Set(held.flat())].sort();
  if (claims.length === 0) return undefined;
  const message = `Only old nodes can mount the ${agree(claims.length, 'volume', 'volumes')} of ${listed(claims)}. No patch helps: move the data first.`;
  return { workload, pods: held.filter(({ length }) => length > 0).length, by: 'volume', message, edits: [] };
}

function sceneOf(replaced: ReplacedPool): Scene {
  const finished = replaced.before.fork();
  const heirs = replaced.successions.flatMap((each) => each.heirs);
  for (const { old } of replaced.successions) finished.remove(old);
  for (const heir of heirs) finished.put(heir);
  const oldNames = new Set(replaced.successions.map(({ old }) => old.name));
  return { ...replaced, finished, oldNames, newNames: new Set(heirs.map(({ name }) => name)) };
}

/** Those with most pods first, and DaemonSets last. `stranded` has the keys of workloads whose pods found no node. */
export function* pinsOf(replaced: ReplacedPool, stranded: ReadonlySet<string>): Work<Pin[]> {
  const scene = sceneOf(replaced);
  const pins: Pin[] = [];
  for (const workload of scene.before.workloads()) {
    yield;
    const all = [...scene.before.podsOf(workload)].filter(isActive);
    const pods = all.filter(({ node }) => scene.oldNames.has(node ?? '')).sort(byName);
    if (pods.length === 0 && (all.length > 0 || !KINDS_THAT_WAIT.includes(workload.kind))) continue;
    if (isTemplateOnly(scene.before, workload)) continue;
    const target = new EditTarget(scene.before, workload);
    const byRules =
      workload.kind === 'DaemonSet'
        ? pinOfDaemons(scene, target, pods)
        : pinOfReplicas(scene, target, pods, stranded.has(workloadKey(workload)));
    pins.push(...[byRules, pinOfVolumes(scene, workload, pods)].filter((pin) => pin !== undefined));
  }
  const isDaemon = ({ workload }: Pin) => Number(workload.kind === 'DaemonSet');
  return pins.sort((a, b) => isDaemon(a) - isDaemon(b) || b.pods - a.pods || byName(a.workload, b.workload));
}
