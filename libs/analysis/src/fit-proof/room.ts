import {
  claimsOf,
  podRequests,
  rowsOf,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
  type PodSpec,
} from '@bayplan/cluster';
import { entryOf, memoise, sumOf } from '@bayplan/common';
import { allowedNodes, freeAttachSlots, freeRoom, storageNeedsOf, type SchedulerConfig } from '@bayplan/scheduler';

/** By resource. Pod slots, host ports and attached volumes are resources too. */
export type Size = ReadonlyMap<string, number>;

/** What a pod takes, and where it may take it. Equal shapes are one object, and so are equal reaches. */
export interface Shape {
  readonly size: Size;
  /** By row: 1 where the node's labels, taints and volumes allow the pod. */
  readonly reach: Uint8Array;
}

const HOST_PORT = 'host port ';
const VOLUMES = 'volumes of ';
/** For a node without an attach limit. The proof needs finite amounts. */
const MANY_VOLUMES = 10_000;

/** A port's address is left out, which can only make two pods collide that would not. */
const sizeOf = memoise((spec: PodSpec): Size => {
  const ports = [...spec.containers, ...(spec.initContainers ?? [])].flatMap(({ hostPorts }) => hostPorts ?? []);
  return new Map([
    ['pods', 1],
    ...Object.entries(podRequests(spec)).filter(([, amount]) => amount > 0),
    ...ports.map(({ protocol, port }) => [`${HOST_PORT}${protocol}/${port}`, 1] as const),
  ]);
});

/** All but the fields that are known not to bear on the reach, so that a new field cannot be overlooked. */
const reachKeyOf = memoise(({ containers: _, initContainers: __, topologySpreadConstraints: ___, ...rest }: PodSpec) =>
  JSON.stringify({ ...rest, affinity: rest.affinity?.nodeAffinity }),
);

/** The free room of a view's nodes, by their row in `view.nodes()`. */
export class Room {
  readonly #free = new Map<string, Float64Array>();
  readonly #reachByRules = new Map<string, Uint8Array>();
  readonly #reachByContent = new Map<string, Uint8Array>();
  readonly #sharedReach = memoise((allowed: Uint8Array) =>
    entryOf(this.#reachByContent, new TextDecoder().decode(allowed), () => allowed),
  );
  readonly #shapesIn = memoise((_reach: Uint8Array) => new Map<string, Shape>());

  constructor(
    private readonly view: ClusterView,
    private readonly config: SchedulerConfig,
  ) {}

  /** What preemption has set aside for a pod is not free. */
  free(resource: string): Float64Array {
    return entryOf(this.#free, resource, () => {
      const takenBy = (pods: readonly PodRecord[]) => sumOf(pods, ({ spec }) => sizeOf(spec).get(resource) ?? 0);
      const { view } = this;
      const isVolumes = resource.startsWith(VOLUMES);
      const slotsOn = ({ name }: NodeRecord) =>
        Math.min(MANY_VOLUMES, freeAttachSlots(view, name, resource.slice(VOLUMES.length)));
      let free: Float64Array;
      if (isVolumes) free = Float64Array.from(view.nodes(), slotsOn);
      else if (resource.startsWith(HOST_PORT)) free = Float64Array.from(view.loads(), ({ pods }) => 1 - takenBy(pods));
      else free = freeRoom(view, resource);
      for (const pod of view.nominatedPods()) {
        const row = rowsOf(view.nodes()).get(pod.nominatedNode ?? '');
        if (row !== undefined) free[row] = (free[row] ?? 0) - (isVolumes ? claimsOf(pod).length : takenBy([pod]));
      }
      return free;
    });
  }

  /** Gives a test of whether a node has room for one such pod. */
  holds(size: Size): (row: number) => boolean {
    const asks = Array.from(size, ([resource, amount]) => ({ free: this.free(resource), amount }));
    return (row) => {
      for (const { free, amount } of asks) if ((free[row] ?? 0) < amount) return false;
      return true;
    };
  }

  shapeOf(pod: PodRecord): Shape {
    const claims = claimsOf(pod);
    const rules = `${reachKeyOf(pod.spec)}${claims.length > 0 ? `${pod.namespace}/${claims.join()}` : ''}`;
    const reach = entryOf(this.#reachByRules, rules, () =>
      this.#sharedReach(allowedNodes(this.view, pod, this.config)),
    );
    const drivers = claims.length > 0 ? storageNeedsOf(this.view, pod, this.config).drivers : [];
    const size = new Map(sizeOf(pod.spec));
    for (const driver of drivers) size.set(VOLUMES + driver, (size.get(VOLUMES + driver) ?? 0) + 1);
    return entryOf(this.#shapesIn(reach), [...size].join(), () => ({ size, reach }));
  }
}
