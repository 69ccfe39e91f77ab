import { isForFargate, listed, type ClusterView, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import { fitOf, type SchedulerConfig } from '@bayplan/scheduler';

export type Landing =
  /** The scheduler picks one of `best` at random. */
  | { readonly outcome: 'fits'; readonly best: readonly NodeRecord[] }
  | { readonly outcome: 'refused' | 'unknown'; readonly message: string };

/** Says where a pod would go, and changes nothing. */
export type Lander = (view: ClusterView, pod: PodRecord) => Landing;

/** Like the real scheduler it scores only a sample of a large cluster, unless told otherwise. */
export const landerFor =
  (config: SchedulerConfig | undefined, { sample = true } = {}): Lander =>
  (view, pod) => {
    const { schedulingGates } = pod.spec;
    if (schedulingGates) return { outcome: 'unknown', message: `A gate holds it back: ${listed(schedulingGates)}.` };
    if (isForFargate(pod.spec)) return { outcome: 'unknown', message: 'Fargate starts a node for it.' };
    const fit = fitOf(view, pod, config);
    const best = fit.best({ sample }).flatMap((name) => view.node(name) ?? []);
    return best.length > 0 ? { outcome: 'fits', best } : { outcome: 'refused', message: fit.message() ?? '' };
  };
