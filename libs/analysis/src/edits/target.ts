import {
  isInjected,
  ROLLOUTS_HASH,
  sameWorkload,
  type ClusterView,
  type PodRecord,
  type PodSpec,
  type PodTemplate,
  type WorkloadRef,
} from '@bayplan/cluster';
import { hpasOf } from '@bayplan/simulator';
import { WorkloadFacts } from '../spread';
import { mapRules, type Draft } from './draft';

/** Without the term that Argo adds to a new revision, which no manifest has. */
function withoutInjected({ labels, spec }: PodTemplate): PodSpec {
  return ROLLOUTS_HASH in labels ? mapRules(spec, (rule) => (isInjected(rule, labels) ? undefined : rule)) : spec;
}

/** The workload that edits are for. A bare pod counts as a workload of the kind Pod. */
export class EditTarget {
  readonly facts: WorkloadFacts;

  constructor(
    readonly view: ClusterView,
    readonly workload: WorkloadRef,
  ) {
    this.facts = new WorkloadFacts(view, workload);
  }

  /** What its next pod will be like. */
  get template(): PodTemplate | undefined {
    return this.facts.placement.revision ?? this.facts.pods[0];
  }

  /** From the controller's own template, since a pod's spec also has what admission added. */
  get draft(): Draft {
    const { controller, placement } = this.facts;
    const owner = placement.revision?.owner;
    const set =
      owner?.kind === 'ReplicaSet' ? this.view.get('ReplicaSet', this.workload.namespace, owner.name) : undefined;
    const made = set?.template ?? this.template;
    const spec = controller?.template?.spec ?? (made ? withoutInjected(made) : { containers: [] });
    return { spec, strategy: controller?.strategy, replicas: controller?.replicas };
  }

  /** The object that has its pod template. */
  get templateHome(): WorkloadRef {
    const { kind, name } = this.facts.controller?.workloadRef ?? {};
    return kind && name ? { namespace: this.workload.namespace, kind, name } : this.workload;
  }

  /** A Job's template cannot be changed, a custom resource's may be anywhere, and a referent may not have been read. */
  get isPatchable(): boolean {
    const { controller } = this.facts;
    return controller !== undefined && controller.kind !== 'Job' && !(controller.workloadRef && !controller.template);
  }

  /** An autoscaler would undo a change to the replicas. */
  get isAutoscaled(): boolean {
    return hpasOf(this.view, this.workload).length > 0;
  }

  /** Whether the pod is one of its own, in this view or in one that was simulated. */
  owns(pod: PodRecord, view: ClusterView = this.view): boolean {
    const { namespace, kind, name } = this.workload;
    return kind === 'Pod'
      ? pod.namespace === namespace && pod.name === name
      : sameWorkload(view.workloadOf(pod), this.workload);
  }
}
