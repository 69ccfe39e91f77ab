import {
  controllerOf,
  isActive,
  isFields,
  objectKey,
  workloadKey,
  type ClusterRecord,
  type ClusterState,
  type ClusterView,
  type ControllerRecord,
  type Fields,
  type NodeRecord,
  type PodTemplate,
  type WorkloadRef,
} from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import { EVERY_NAMESPACE, sameContent, sumOf, UserError, type Work } from '@bayplan/common';
import {
  describeProblems,
  SCHEMA_MINOR,
  serverVersionOf,
  type Problem,
  type Schemas,
  type Target,
  type Validation,
} from '@bayplan/manifests';
import { wantsNode } from '@bayplan/simulator';
import type { Change } from '../step';
import { requireModestRecord, Totals } from './limits';

export function refuseFor(subject: string, problems: readonly Problem[]): void {
  if (problems.length > 0)
    throw new UserError(`The API server would refuse ${subject}.\n${describeProblems(problems)}`);
}

/** A sentence, made fit to follow a field's path. */
export const asClause = (sentence: string): string => sentence.charAt(0).toLowerCase() + sentence.slice(1, -1);

/** A record has no such field, so the pods would be shown wherever the scheduler likes. */
export function refusePinnedTemplate(subject: string, template: Fields): void {
  if (!isFields(template['spec']) || !template['spec']['nodeName']) return;
  throw new UserError(
    `Cannot simulate ${subject}: its pod template sets nodeName, which bypasses the scheduler. Use a nodeSelector on kubernetes.io/hostname instead.`,
  );
}

/** The objects of a cluster as the steps so far leave them. No pod is made or placed: they are only counted. */
export class Admission {
  readonly state: ClusterState;
  readonly totals = new Totals();
  /** By workload, where a step has set it. */
  readonly #podCounts = new Map<string, number>();
  #target: Target | undefined;

  constructor(
    readonly original: ClusterView,
    readonly notes: Set<string>,
    private readonly schemas: Schemas | undefined,
    /** No hint names a namespace outside these. */
    readonly visible = EVERY_NAMESPACE,
  ) {
    this.state = original.fork();
  }

  get target(): Target {
    if (!this.schemas) throw new Error('Manifests and patches cannot be simulated without the schemas');
    return (this.#target ??= { schemas: this.schemas, version: serverVersionOf(this.original) });
  }

  accept(subject: string, { problems, newer }: Validation): void {
    refuseFor(subject, problems);
    if (newer.length === 0) return;
    this.notes.add(
      `In ${subject}, Kubernetes 1.${SCHEMA_MINOR} does not know ${listed(newer)}. A newer cluster may, so that is neither checked nor simulated.`,
    );
  }

  #store(record: ClusterRecord): void {
    const { kind, namespace, name } = record;
    requireModestRecord(`the ${kind} ${objectKey(record)}`, record, this.original.get(kind, namespace, name));
    this.state.put(record);
  }

  put(record: ClusterRecord): Change {
    this.#store(record);
    if (record.kind !== 'Pod') return { type: 'other', record };
    this.totals.addPods(1, record);
    return { type: 'pod', record };
  }

  changeController(controller: ControllerRecord, restarts = false): Change {
    const { kind, namespace, name, template, replicas = 0 } = controller;
    if (!template?.spec.containers.length) {
      throw new UserError(`${workloadKey(controller)} has no pod template with a container.`);
    }
    const old = this.state.get(kind, namespace, name);
    this.#store(controller);
    const rolls = restarts || old?.paused !== controller.paused || !sameContent(old?.template, template);
    if (kind !== 'DaemonSet') this.#countPods(controller, replicas, rolls, template);
    else if (rolls) this.#countDaemonPods(template, this.state.nodes());
    return { type: 'controller', record: { ...controller, template }, restarts };
  }

  scale(workload: WorkloadRef, replicas: number): void {
    const own = controllerOf(this.state, workload);
    const [pod] = this.state.podsOf(workload);
    this.#countPods(workload, replicas, false, own?.template ?? pod);
    if (own) this.state.put({ ...own, replicas });
  }

  *addNodes(nodes: readonly NodeRecord[]): Work<void> {
    for (const node of nodes) this.state.put(node);
    for (const workload of this.state.workloads().filter(({ kind }) => kind === 'DaemonSet')) {
      const template = controllerOf(this.state, workload)?.template;
      if (template) this.#countDaemonPods(template, nodes);
      else this.totals.addPods(nodes.length, undefined);
      yield;
    }
  }

  #countDaemonPods(template: PodTemplate, nodes: readonly NodeRecord[]): void {
    this.totals.addPods(
      sumOf(nodes, (node) => Number(wantsNode(template, node))),
      template,
    );
  }

  /** A rollout makes every replica anew. */
  #countPods(workload: WorkloadRef, replicas: number, rolls: boolean, template: PodTemplate | undefined): void {
    const key = workloadKey(workload);
    const present = this.#podCounts.get(key) ?? [...this.state.podsOf(workload)].filter(isActive).length;
    this.#podCounts.set(key, replicas);
    this.totals.addPods(rolls ? replicas : Math.max(0, replicas - present), template);
  }
}
