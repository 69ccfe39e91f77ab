import {
  classOf,
  isActive,
  isDaemonPod,
  MISSING_PODS_EVIDENCE,
  objectKey,
  selectsNode,
  blockingTaint,
  type ClusterRecord,
  type ClusterView,
  type Fields,
  type MissingPods,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { groupBy, MINUTE_MS, sumOf } from '@bayplan/common';
import { fieldsAt, textAt, valueAt } from '../json/paths';

/** The field of its status in which an object counts the pods that exist. */
const COUNTS: Partial<Record<string, string>> = {
  Deployment: 'replicas',
  Rollout: 'replicas',
  ReplicaSet: 'replicas',
  ReplicationController: 'replicas',
  StatefulSet: 'replicas',
  DaemonSet: 'currentNumberScheduled',
  PodDisruptionBudget: 'currentHealthy',
};

const BUILT_IN = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

/** A dump is not taken at one instant, so a few pods may come or go between its lists. */
const [TOLERATED_PODS, TOLERATED_SHARE] = [2, 0.1];

/** A cluster of this size seldom runs only one namespace. */
const MANY_NODES = 8;

/** By then a node has its DaemonSet pods. */
const NODE_SETTLES_MS = MINUTE_MS;

interface Count {
  readonly kind: string;
  readonly namespace: string;
  readonly pods: number;
  /** False for an object without a status, which only says what it wants. */
  readonly isObserved: boolean;
}

const isSystem = (namespace: string) => namespace === 'kube-system' || namespace.startsWith('openshift-');

/** A Deployment and its ReplicaSets count the same pods, and a budget may count any. */
function podsCountedBy(counts: readonly Count[]): number {
  const of = (kind: string) => sumOf(counts, (count) => (count.kind === kind ? count.pods : 0));
  const owned =
    Math.max(of('Deployment') + of('Rollout'), of('ReplicaSet')) +
    of('ReplicationController') +
    of('StatefulSet') +
    of('DaemonSet');
  return counts.reduce((most, { kind, pods }) => (kind === 'PodDisruptionBudget' ? Math.max(most, pods) : most), owned);
}

/** Nodes with no pod at all, although a DaemonSet that is on every other node like them would run there too. */
function bareNodes(view: ClusterView, nodes: readonly NodeRecord[], pods: readonly PodRecord[]): string[] {
  const isEmpty = ({ name }: NodeRecord) => view.podsOn(name).size === 0;
  const [empty, used] = [nodes.filter(isEmpty), nodes.filter((node) => !isEmpty(node))];
  if (empty.length === 0) return [];
  const sets = groupBy(pods.filter(isDaemonPod), ({ namespace, owner }) => `${namespace}/${owner?.name}`);
  const specs = [...sets.values()].flatMap(([pod, ...others]) => {
    if (!pod) return [];
    const template = view.get('DaemonSet', pod.namespace, pod.owner?.name ?? '')?.template;
    // A pod's own affinity is only its pin, so without the template it has to be on every node that has pods.
    return template?.spec ?? (others.length + 1 >= used.length ? { ...pod.spec, affinity: undefined } : []);
  });
  const settledBy = used.reduce((latest, { createdAt = 0 }) => Math.max(latest, createdAt), view.now - NODE_SETTLES_MS);
  return empty
    .filter(({ createdAt }) => createdAt === undefined || createdAt <= settledBy)
    .filter((node) => specs.some((spec) => selectsNode(spec, node) && !blockingTaint(spec, node)))
    .map(({ name }) => name);
}

/** One alone may have been deleted a moment before the dump, and a DaemonSet's pods outlive any node that is drained. */
function absentNodes(view: ClusterView, pods: readonly PodRecord[]): string[] {
  const serving = pods.filter((pod) => pod.ready && isActive(pod) && !isDaemonPod(pod) && !pod.mirror);
  return [...new Set(serving.flatMap(({ node }) => (node === undefined || view.node(node) ? [] : node)))].sort();
}

/** Tells from a dump's own objects whether it lacks pods. Their records do not keep the counts that show it. */
export class PodCensus {
  readonly #counts = new Map<string, Count>();
  readonly #lists = new Set<string>();
  #hasRealKubelets = false;
  /** A snapshot drops the counts, and passes on what its source was found to lack. */
  #snapshot: { readonly missingPods?: MissingPods } | undefined;

  addList(list: Fields): void {
    this.#lists.add(textAt(list, 'kind') ?? '');
    if (!Array.isArray(list['listedKinds']) || this.#snapshot?.missingPods) return;
    const evidence = MISSING_PODS_EVIDENCE.find((known) => known === textAt(list, 'missingPods', 'evidence'));
    const names = valueAt(list, 'missingPods', 'names');
    this.#snapshot = { missingPods: evidence && { evidence, names: Array.isArray(names) ? names.map(String) : [] } };
  }

  add(record: ClusterRecord, raw: Fields, deleted: boolean): void {
    const { kind, namespace } = record;
    // EKS Auto Mode runs a node's own components outside Kubernetes.
    if (kind === 'Node' && record.labels['eks.amazonaws.com/compute-type'] !== 'auto') {
      this.#hasRealKubelets ||= Boolean(textAt(raw, 'status', 'nodeInfo', 'containerRuntimeVersion'));
    }
    const field = COUNTS[kind];
    if (!field) return;
    const isObserved = Object.keys(fieldsAt(raw, 'status')).length > 0;
    const wanted = kind === 'DaemonSet' ? TOLERATED_PODS + 1 : valueAt(raw, 'spec', 'replicas');
    const pods = deleted ? 0 : Number(isObserved ? valueAt(raw, 'status', field) : wanted) || 0;
    this.#counts.set(`${kind}/${objectKey(record)}`, { kind, namespace, pods, isObserved });
  }

  /** The clearest evidence. A file without nodes has no room to be wrong about. */
  missingFrom(view: ClusterView): MissingPods | undefined {
    if (this.#snapshot) return this.#snapshot.missingPods;
    const nodes = view.nodes().filter((node) => node.ready && classOf(node) === 'regular');
    const pods = view.list('Pod');
    if (nodes.length === 0) return undefined;
    const absent = absentNodes(view, pods);
    if (absent.length > 1) return { evidence: 'missing-nodes', names: absent };
    const present = groupBy(pods, ({ namespace }) => namespace);
    const names = bareNodes(view, nodes, pods);
    return (
      this.#byControllers(present) ??
      (names.length > 0
        ? { evidence: 'empty-nodes', names }
        : this.#byNamespaces(view, nodes, [...present.keys()].sort()))
    );
  }

  #byControllers(present: ReadonlyMap<string, readonly PodRecord[]>): MissingPods | undefined {
    const tallies = Array.from(
      groupBy(this.#counts.values(), ({ namespace }) => namespace),
      ([namespace, counts]) => ({
        namespace,
        has: present.get(namespace)?.length ?? 0,
        wants: podsCountedBy(counts),
        counts: podsCountedBy(counts.filter(({ isObserved }) => isObserved)),
      }),
    );
    const namesOf = (some: typeof tallies) => some.map(({ namespace }) => namespace).sort();
    const absent = tallies.filter(({ has, wants }) => has === 0 && wants > 0);
    // A manifest or two may have been added to a whole dump.
    const isTelling = absent.some(({ counts }) => counts > 0) || sumOf(absent, ({ wants }) => wants) > TOLERATED_PODS;
    if (isTelling) return { evidence: 'namespaces-without-pods', names: namesOf(absent) };
    const short = tallies.filter(({ has, counts }) => has < counts);
    const tolerated = Math.max(TOLERATED_PODS, TOLERATED_SHARE * sumOf(tallies, ({ counts }) => counts));
    return sumOf(short, ({ has, counts }) => counts - has) > tolerated
      ? { evidence: 'too-few-pods', names: namesOf(short) }
      : undefined;
  }

  #byNamespaces(view: ClusterView, nodes: readonly NodeRecord[], names: readonly string[]): MissingPods | undefined {
    if (names.length === 0) return this.#hasRealKubelets ? { evidence: 'no-pods', names } : undefined;
    const own = names.filter((name) => !isSystem(name));
    const idle = view.list('Namespace').filter(({ name }) => !BUILT_IN.includes(name) && !names.includes(name));
    const empty = nodes.filter(({ name }) => view.podsOn(name).size === 0).length;
    const hasNamespaces = view.count('Namespace') > 0;
    const signs = [
      // Every real cluster runs its DNS and its network in pods.
      this.#hasRealKubelets && own.length === names.length,
      names.length === 1 && own.length === 0 && (!hasNamespaces || idle.length > 0),
      own.length <= 1 && idle.length > 2,
      // `kubectl cluster-info dump` saves these lists, by default for kube-system and one other namespace.
      names.length <= 2 &&
        own.length <= 1 &&
        !hasNamespaces &&
        ['EventList', 'ReplicationControllerList'].every((kind) => this.#lists.has(kind)),
    ];
    if (signs.includes(true)) return { evidence: 'few-namespaces', names };
    const isMostlyEmpty = empty >= MANY_NODES / 2 && empty > nodes.length / 2;
    const isOdd =
      !hasNamespaces && own.length <= 1 && (isMostlyEmpty || (names.length === 1 && nodes.length >= MANY_NODES));
    return isOdd ? { evidence: 'unusually-few-namespaces', names } : undefined;
  }
}
