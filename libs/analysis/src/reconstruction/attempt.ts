import type { ClusterView, PodRecord } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import { namedNodes } from '@bayplan/format';
import type { SchedulerConfig } from '@bayplan/scheduler';
import { pastBindingOf } from './past-binding';
import { reconstruct, type Reconstruction } from './reconstruct';
import type { PastBinding, ScrapedPast, Scrapes } from './scraped-past';

export interface Attempt {
  readonly reconstruction?: Reconstruction;
  /** A sentence on why there is none, or on what it lacks. */
  readonly note?: string;
}

const failed = (why: string): Attempt => ({ note: `The placement could not be reconstructed: ${why}.` });

function* withScrapes(view: ClusterView, binding: PastBinding, scrapes: Scrapes, scheduler?: SchedulerConfig) {
  const reconstruction = yield* reconstruct(view, binding, scrapes, scheduler);
  const { lack } = scrapes;
  if (!reconstruction) return failed(lack ?? "Prometheus has no series of the pod's node from that time");
  if (lack) return { reconstruction, note: `${lack}.` };
  const unseen = view
    .nodes()
    .filter(({ name, createdAt = 0 }) => createdAt < binding.from && name !== binding.pod.node)
    .flatMap(({ name }) => (reconstruction.hindrances.has(name) ? [] : name));
  const note = unseen.length > 0 ? `Prometheus has no series of ${namedNodes(unseen)} from that time.` : undefined;
  return { reconstruction, note };
}

const done = function* (attempt: Attempt): Work<Attempt> {
  yield;
  return attempt;
};

/** Reads the series around a pod's binding, and gives the work of rebuilding the cluster from them. */
export async function attemptReconstruction(
  view: ClusterView,
  pod: PodRecord,
  scraped: ScrapedPast,
  { scheduler, signal }: { readonly scheduler?: SchedulerConfig; readonly signal?: AbortSignal },
): Promise<Work<Attempt>> {
  const binding = pastBindingOf(view, pod);
  if (!binding) return done(failed('the pod does not say when it was bound'));
  const scrapes = await scraped.around(binding, signal);
  return 'why' in scrapes ? done(failed(scrapes.why)) : withScrapes(view, binding, scrapes, scheduler);
}
