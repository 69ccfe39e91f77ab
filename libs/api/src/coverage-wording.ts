// What a server has not seen, in words.
import { listed } from '@bayplan/format';
import type { Cluster } from './clusters';
import type { EventsPage, Gap } from './history';

export function describeStale({ staleReason, lastContactAt }: Cluster): string {
  const since = lastContactAt ? ` It knows nothing of the time since ${lastContactAt}.` : '';
  return `The server has lost the cluster${staleReason ? ` (${staleReason})` : ''}.${since}`;
}

export const describeUnobserved = ({ reason, from }: Gap): string =>
  `That instant was not observed (${reason}). This is the last known state, as of ${from}.`;

/** Of the filters that name nothing. */
export function describeUnmatched(
  { unmatched, keptFrom }: Pick<EventsPage, 'unmatched' | 'keptFrom'>,
  filters: { readonly [Filter in EventsPage['unmatched'][number]]?: string | undefined },
): string {
  const names = listed(unmatched.map((filter) => `${filter} ${JSON.stringify(filters[filter])}`));
  return keptFrom === null ? `The cluster has no ${names}.` : `Neither the cluster nor its history has the ${names}.`;
}
