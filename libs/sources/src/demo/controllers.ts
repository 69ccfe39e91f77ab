import {
  ANNOTATIONS,
  byName,
  classOf,
  groupBy,
  isActive,
  isDaemonPod,
  ZONE_LABEL,
  zoneOf,
  type ControllerRecord,
  type Fields,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { templateOf, type App } from './apps';
import type { ControlPlane } from './control-plane';
import { ZONES, zoneName } from './nodes';

interface Release {
  /** What owns the pods: a Deployment's newest ReplicaSet, else the workload itself. */
  readonly owner: ControllerRecord;
  readonly version: number;
  readonly hash: string;
}

const ownedBy = ({ kind, name }: App) => [{ apiVersion: 'apps/v1', kind, name, controller: true }];

/** Stands in for the workload controllers. */
export class Controllers {
  readonly #releases = new Map<App, Release>();

  constructor(private readonly plane: ControlPlane) {}

  podsOf(app: App): PodRecord[] {
    return [...this.plane.state.podsOf(app)].filter(isActive).sort(byName);
  }

  scale(app: App, replicas: number): void {
    const { version = 1, hash = this.plane.random.suffix(9) } = this.#releases.get(app) ?? {};
    this.#release(app, replicas, version, hash);
    this.#reconcile(app);
  }

  /** Replaces a Deployment's pods one by one, with a surge of one. */
  rollOut(app: App): void {
    const previous = this.#releases.get(app);
    if (!previous) return;
    const old = this.podsOf(app);
    const owner = this.#release(app, old.length, previous.version + 1, this.plane.random.suffix(9));
    for (const pod of old) {
      this.plane.createPod(owner, this.#podName(owner));
      this.plane.deletePod(pod);
    }
    this.plane.remove(previous.owner);
  }

  /** Starts a CronJob's next Job, with `placement` added to its pod. */
  startJob(app: App, placement: Fields = {}): void {
    const { namespace, name } = app;
    this.plane.apply('CronJob', {
      metadata: { namespace, name },
      spec: { jobTemplate: { spec: { template: templateOf(app, 1) } } },
    });
    const job = this.plane.apply('Job', {
      metadata: { namespace, name: `${name}-${Math.floor(this.plane.now / 60_000)}`, ownerReferences: ownedBy(app) },
      spec: { template: templateOf({ ...app, placement: { ...app.placement, ...placement } }, 1) },
    });
    this.plane.createPod(job, this.#podName(job));
  }

  endJobs(app: App): void {
    for (const pod of this.podsOf(app)) this.plane.remove(this.plane.put({ ...pod, phase: 'Succeeded', ready: false }));
    const jobs = [...this.plane.state.controllersOf(app)].filter(({ kind }) => kind === 'Job');
    for (const job of jobs) this.plane.remove(job);
  }

  drain(node: string, disruption: string): void {
    for (const pod of [...this.plane.state.podsOn(node)].sort(byName)) {
      if (!isDaemonPod(pod)) this.plane.deletePod(pod, disruption);
    }
    this.reconcileAll();
  }

  reconcileAll(): void {
    for (const app of this.#releases.keys()) this.#reconcile(app);
    this.plane.retryPending();
  }

  #release(app: App, replicas: number, version: number, hash: string): ControllerRecord {
    const { kind, namespace, name } = app;
    const spec = (labels: Fields = {}) => ({
      replicas,
      selector: { matchLabels: { app: name, ...labels } },
      template: templateOf(app, version, labels),
      volumeClaimTemplates: kind === 'StatefulSet' ? [{ metadata: { name: 'data' } }] : undefined,
    });
    const annotations = { [ANNOTATIONS.revision]: String(version) };
    let owner = this.plane.apply(kind, { metadata: { namespace, name, annotations }, spec: spec() });
    if (kind === 'Deployment') {
      const metadata = { namespace, name: `${name}-${hash}`, annotations, ownerReferences: ownedBy(app) };
      owner = this.plane.apply('ReplicaSet', { metadata, spec: spec({ 'pod-template-hash': hash }) });
    }
    this.#releases.set(app, { owner, version, hash });
    return owner;
  }

  #podName({ name }: ControllerRecord): string {
    return `${name}-${this.plane.random.suffix(5)}`;
  }

  #reconcile(app: App): void {
    const owner = this.#releases.get(app)?.owner;
    if (!owner) return;
    const replicas = owner.replicas ?? 0;
    if (app.kind === 'DaemonSet') return this.#coverNodes(app, owner);
    if (app.kind === 'StatefulSet') return this.#fillOrdinals(owner, replicas);
    while (this.podsOf(app).length < replicas) this.plane.createPod(owner, this.#podName(owner));
    for (const pod of this.#surplus(this.podsOf(app), replicas)) this.plane.deletePod(pod);
  }

  /** From the fullest zone, and there from the fullest node. */
  #surplus(pods: readonly PodRecord[], replicas: number): PodRecord[] {
    if (pods.length <= replicas) return [];
    const fullest = (among: readonly PodRecord[], domainOf: (node: NodeRecord) => string | undefined) => {
      const groups = groupBy(among, ({ node = '' }) => {
        const record = this.plane.state.node(node);
        return (record && domainOf(record)) ?? '';
      });
      return [...groups.values()].sort((a, b) => b.length - a.length)[0] ?? [];
    };
    const victims = fullest(fullest(pods, zoneOf), (node) => node.name).slice(0, 1);
    return [
      ...victims,
      ...this.#surplus(
        pods.filter((pod) => !victims.includes(pod)),
        replicas,
      ),
    ];
  }

  #coverNodes(app: App, owner: ControllerRecord): void {
    const covered = new Set(this.podsOf(app).map((pod) => pod.node));
    for (const node of this.plane.state.nodes()) {
      if (covered.has(node.name) || classOf(node) !== 'regular' || node.cordoned) continue;
      const nodeSelectorTerms = [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [node.name] }] }];
      const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
      this.plane.createPod(owner, this.#podName(owner), { affinity: { nodeAffinity } });
    }
  }

  /** Each ordinal has a disk in a zone of its own. */
  #fillOrdinals(owner: ControllerRecord, replicas: number): void {
    const { namespace } = owner;
    for (const [ordinal, zone] of ZONES.slice(0, replicas).entries()) {
      const name = `${owner.name}-${ordinal}`;
      if (this.plane.state.get('Pod', namespace, name)) continue;
      const claim = `data-${name}`;
      const nodeSelectorTerms = [{ matchExpressions: [{ key: ZONE_LABEL, operator: 'In', values: [zoneName(zone)] }] }];
      this.plane.apply('PersistentVolume', {
        metadata: { name: claim },
        spec: { nodeAffinity: { required: { nodeSelectorTerms } } },
      });
      this.plane.apply('PersistentVolumeClaim', {
        metadata: { namespace, name: claim, annotations: { [ANNOTATIONS.bindCompleted]: 'yes' } },
        spec: { volumeName: claim, accessModes: ['ReadWriteOnce'] },
        status: { phase: 'Bound' },
      });
      this.plane.createPod(owner, name, { claims: [claim] });
    }
  }
}
