// An autoscaler's scratch copy of the cluster, in which it fills nodes that do not exist yet.
import {
  addInto,
  affinityTermsOf,
  hasHostPorts,
  HOSTNAME_LABEL,
  labelOf,
  matchesSelector,
  podRequests,
  runningOn,
  zoneOf,
  type ClusterState,
  type ClusterView,
  type PodRecord,
  type PodSpec,
  type ResourceList,
} from '@bayplan/cluster';
import { fitOf, type Fit, type Refusal, type SchedulerConfig } from '@bayplan/scheduler';
import { daemonPod, daemonsIn, staticPodsOn, type Daemon } from '../../objects/daemon-pods';
import { unreachable } from '../../objects/nodes';
import { zonesDownIn } from './shapes';
import { isKnown, nodeFrom, type Offering, type Supply } from './supply';

/** A node that is being planned. Each pod that joins it narrows down what it may be. */
export interface PlannedNode {
  readonly supply: Supply;
  options: readonly Offering[];
  readonly pods: PodRecord[];
  requested: ResourceList;
  /** Where its pods stand in the sketch, so that they count for other pods' rules. */
  seat: { readonly name: string; readonly offering: Offering };
}

/** Sizes are compared by sums, so that one seat can stand for every size that a planned node may still take. */
const AMPLE = 2 ** 50;

/** The rule looks at one machine only, so another node of the same kind need not be refused. */
function isAboutMachine(refusal: Refusal): boolean {
  if (refusal.kind === 'host-port' || refusal.kind === 'attach-limit') return true;
  const rule = 'term' in refusal ? refusal.term : 'constraint' in refusal ? refusal.constraint : undefined;
  return rule?.topologyKey === HOSTNAME_LABEL;
}

const isAboutOtherPods = (refusal: Refusal) => isAboutMachine(refusal) || 'term' in refusal || 'constraint' in refusal;

/** The labels, such as the zone, by whose values the pod's rules count other pods. */
const wideKeysOf = (spec: PodSpec) =>
  [...affinityTermsOf(spec), ...(spec.topologySpreadConstraints ?? [])]
    .map(({ topologyKey }) => topologyKey)
    .filter((key) => key !== HOSTNAME_LABEL);

export const withPod = (requested: ResourceList, { spec }: Pick<PodRecord, 'spec'>): ResourceList =>
  addInto(addInto({ ...requested }, podRequests(spec)), { pods: 1 });

/** Where one pod could go. It holds until the sketch changes. */
export class Attempt {
  #fit: Fit | undefined;

  /** `ruledOut` has the offerings that can never suit pods like this one, and gains those that are found here. */
  constructor(
    private readonly sketch: Sketch,
    readonly pod: PodRecord,
    private readonly ruledOut = new Set<Offering>(),
  ) {
    sketch.seatDaemonsFor(pod.spec);
  }

  get fit(): Fit {
    return (this.#fit ??= fitOf(this.sketch.state, this.pod, this.sketch.scheduler));
  }

  /** What keeps it off an empty node of this kind, but for its size. */
  refusalsOn(offering: Offering): Refusal[] {
    const name = this.sketch.blankOf(offering);
    return this.fit.admits(name) ? [] : this.fit.refusals(name);
  }

  #suits(offering: Offering, isExcused: (refusal: Refusal) => boolean): boolean {
    if (this.ruledOut.has(offering)) return false;
    const refusals = this.refusalsOn(offering);
    if (!refusals.every(isAboutOtherPods)) this.ruledOut.add(offering);
    return refusals.every(isExcused);
  }

  /** Of these, what a new node for it could be. */
  opens(offerings: readonly Offering[]): Offering[] {
    const requested = withPod({}, this.pod);
    return offerings.filter((each) => this.sketch.holds(each, requested) && this.#suits(each, () => false));
  }

  /** What the node could still be with this pod on it. */
  joins(node: PlannedNode): Offering[] {
    const requested = withPod(node.requested, this.pod);
    const large = node.options.filter((offering) => this.sketch.holds(offering, requested));
    if (large.length === 0) return [];
    if (!this.fit.admits(node.seat.name) && this.fit.refusals(node.seat.name).some(isAboutMachine)) return [];
    return large.filter((offering) => this.#suits(offering, isAboutMachine));
  }
}

export class Sketch {
  readonly state: ClusterState;
  readonly planned: PlannedNode[] = [];
  readonly #ample: ResourceList;
  readonly #blanks = new Map<Offering, string>();
  readonly #spareSeats = new Map<Offering, { readonly free: string[]; made: number }>();
  readonly #rooms = new Map<Offering, ResourceList>();
  readonly #seats = new Map<string, Offering>();
  readonly #specsSeen = new Set<PodSpec>();
  /** Those that have pods on the seats, which is only where a pod's rules may meet them. */
  readonly #seatedDaemons = new Set<Daemon>();
  readonly #daemonsFor: ReturnType<typeof daemonsIn>;

  /** An empty node stands for each offering, so its zone counts as a domain, as it does for the real autoscalers. */
  constructor(
    readonly view: ClusterView,
    offerings: readonly Offering[],
    pods: readonly PodRecord[],
    readonly scheduler: SchedulerConfig | undefined,
  ) {
    this.state = view.fork();
    this.#daemonsFor = daemonsIn(view);
    const resources = [...new Set(pods.map(({ spec }) => spec))].flatMap((spec) => Object.keys(podRequests(spec)));
    this.#ample = Object.fromEntries(['cpu', 'memory', 'pods', ...resources].map((name) => [name, AMPLE]));
    for (const offering of offerings) this.#blanks.set(offering, this.#addSeat(offering));
  }

  blankOf(offering: Offering): string {
    return this.#blanks.get(offering) ?? '';
  }

  /** A DaemonSet's pod may hold a host port that the pod needs, or be what its affinity looks for. */
  seatDaemonsFor(spec: PodSpec): void {
    if (this.#specsSeen.has(spec) || this.#seats.size === 0) return;
    this.#specsSeen.add(spec);
    const terms = affinityTermsOf(spec);
    if (terms.length === 0 && !hasHostPorts(spec)) return;
    for (const daemon of this.#daemonsFor(undefined)) {
      const { labels, spec: own } = daemon.revision;
      const matters =
        (hasHostPorts(spec) && hasHostPorts(own)) ||
        terms.some(({ labelSelector }) => matchesSelector(labelSelector, labels));
      if (!matters || this.#seatedDaemons.has(daemon)) continue;
      this.#seatedDaemons.add(daemon);
      for (const [seat, offering] of this.#seats) this.#seatDaemon(daemon, seat, offering);
    }
  }

  isInZoneThatIsDown(offering: Offering): boolean {
    return zonesDownIn(this.view.nodes()).has(zoneOf(offering));
  }

  /** What its DaemonSets and static pods leave. */
  roomOf(offering: Offering): ResourceList {
    let room = this.#rooms.get(offering);
    if (room) return room;
    const { view } = this;
    const daemons = this.#daemonsFor(offering.like).filter(({ wants }) => wants(nodeFrom(offering, 'new')));
    const overhead = [...daemons.map(({ revision }) => revision), ...staticPodsOn(view, offering.like)].reduce(
      withPod,
      {},
    );
    const left = Object.entries(offering.allocatable ?? {}).map(([name, all]) => [name, all - (overhead[name] ?? 0)]);
    this.#rooms.set(offering, (room = Object.fromEntries(left) as ResourceList));
    return room;
  }

  /** The first resource of which it has too little. A configured shape need not say how large its disk is. */
  shortageOf(offering: Offering, requested: ResourceList): string | undefined {
    const room = this.roomOf(offering);
    for (const name in requested) {
      const amount = requested[name] ?? 0;
      if (amount > 0 && amount > (room[name] ?? (name === 'ephemeral-storage' ? amount : 0))) return name;
    }
    return undefined;
  }

  holds(offering: Offering, requested: ResourceList): boolean {
    return isKnown(offering) && this.shortageOf(offering, requested) === undefined;
  }

  /** `options` are best first. `spec` has the rules by which the pod was placed. */
  open(supply: Supply, options: readonly [Offering, ...Offering[]], pod: PodRecord, spec: PodSpec): PlannedNode {
    const node: PlannedNode = { supply, options, pods: [], requested: {}, seat: this.#takeSeat(options[0]) };
    this.planned.push(node);
    this.add(node, options, pod, spec);
    return node;
  }

  add(node: PlannedNode, options: readonly [Offering, ...Offering[]], pod: PodRecord, spec: PodSpec): void {
    const keys = wideKeysOf(spec);
    const agree = (a: Offering, b: Offering, on: readonly string[]) =>
      on.every((key) => labelOf(a.labels, key) === labelOf(b.labels, key));
    const { offering: seated } = node.seat;
    const lead = options.find((each) => zoneOf(each) === zoneOf(seated) && agree(each, seated, keys)) ?? options[0];
    if (!options.includes(seated)) {
      this.#spareSeats.get(seated)?.free.push(node.seat.name);
      node.seat = this.#takeSeat(lead);
      for (const other of node.pods) this.state.put({ ...other, node: node.seat.name });
    }
    // Once other pods have counted on it, the node must stay in that domain.
    node.options = options.filter((each) => agree(each, node.seat.offering, keys));
    node.pods.push(pod);
    node.requested = withPod(node.requested, pod);
    this.state.put({ ...pod, node: node.seat.name });
  }

  /** Frees their seats for another plan. Their pods are the caller's to take off. */
  takePlanned(): PlannedNode[] {
    for (const { seat } of this.planned) this.#spareSeats.get(seat.offering)?.free.push(seat.name);
    return this.planned.splice(0);
  }

  /** Each new node makes the scheduler rebuild its tables, so seats are made in ever larger batches. */
  #takeSeat(offering: Offering): PlannedNode['seat'] {
    const spares = this.#spareSeats.get(offering) ?? { free: [], made: 0 };
    this.#spareSeats.set(offering, spares);
    if (spares.free.length === 0) {
      const more = Math.max(2, spares.made);
      for (let i = 0; i < more; i++) spares.free.push(this.#addSeat(offering));
      spares.made += more;
    }
    return { name: spares.free.pop() ?? '', offering };
  }

  #addSeat(offering: Offering): string {
    const name = `(new node ${this.#seats.size + 1})`;
    const node = { ...nodeFrom(offering, name), allocatable: this.#ample };
    const drivers = offering.like && this.view.get('CSINode', '', offering.like.name);
    if (drivers) this.state.put({ ...drivers, uid: node.uid, name });
    this.state.put(this.isInZoneThatIsDown(offering) ? unreachable(node) : node);
    this.#seats.set(name, offering);
    for (const daemon of this.#seatedDaemons) this.#seatDaemon(daemon, name, offering);
    return name;
  }

  #seatDaemon({ workload, revision, wants }: Daemon, seat: string, offering: Offering): void {
    if (wants(nodeFrom(offering, seat)))
      this.state.put(runningOn(daemonPod(this.state, workload, revision, seat), seat));
  }
}
