import type { Diff } from '@bayplan/api/history';
import { useCluster } from '../data/cluster';
import { useApi } from '../data/use-api';
import { replacement, type MapOverlay } from '../map/overlay';
import { useTeam } from '../url/team';

const MAX_DIFFERENCES = 1000;

/** What differs between `since` and the instant on show. */
export function useComparison() {
  const [cluster, team] = [useCluster(), useTeam()];
  return useApi(
    'diff',
    () =>
      cluster.since
        ? { from: cluster.since, to: cluster.at, at: undefined, ...team.filter, limit: MAX_DIFFERENCES }
        : undefined,
    { topics: ['objects'], intervalMs: 5000, whenLarge: 'once' },
  );
}

export const overlayOfDiff = ({ items }: Diff): MapOverlay => ({
  moves: items
    .filter(({ kind }) => kind === 'Pod')
    .flatMap(({ namespace, name, fromName, fromNode, toNode }) =>
      replacement(namespace ?? '', { name: fromName ?? name, node: fromNode }, { name, node: toNode }),
    ),
  changedNodes: items
    .filter(({ kind, change }) => kind === 'Node' && change === 'added')
    .map(({ name }) => ({ name, change: 'added' })),
});
