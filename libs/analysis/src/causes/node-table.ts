import { HOSTNAME_LABEL } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import type { Cause, CauseRow } from '../findings/finding';
import { rowsOfObstacles } from './node-groups';
import type { Obstacle } from './obstacle';
import type { Reason } from './reason';

/** A cause is stored with its alert, and sent to receivers. */
const MAX_ROWS = 20;

const rowsFor = (nodes: readonly string[], reason: string): CauseRow[] =>
  nodes.map((node) => ({ node, reason, detail: null }));

function obstaclesIn(reason: Reason): readonly Obstacle[] {
  if ('obstacles' in reason) return reason.obstacles;
  if ('why' in reason) return reason.why.unavailable;
  return 'unavailable' in reason ? reason.unavailable : [];
}

function otherRowsOf(reason: Reason): CauseRow[] {
  switch (reason.type) {
    case 'nodes-failed':
      return [...rowsFor(reason.silent, 'Not Ready'), ...rowsFor(reason.gone, 'No longer in the cluster')];
    case 'fits-without-old-pods':
      return rowsFor(reason.nodes, 'Would have room without the old pods');
    case 'replicas-evicted':
      return rowsFor(reason.nodes, 'A replica was evicted');
    case 'replicas-removed':
      return reason.topologyKey === HOSTNAME_LABEL ? rowsFor(reason.domains, 'Lost a replica') : [];
    default:
      return [];
  }
}

/** The nodes that the reasons of one cause speak of, each once. Where rows are left out, every reason keeps some. */
export function nodeTableOf(reasons: readonly Reason[]): Pick<Cause, 'nodes'> {
  const tense = reasons.some(({ type }) => type === 'obstacles-then') ? 'past' : 'present';
  const found = [...rowsOfObstacles(reasons.flatMap(obstaclesIn), tense), ...reasons.flatMap(otherRowsOf)];
  const told = new Set<string>();
  const rows = found.filter(({ node }) => !told.has(node) && told.add(node));
  if (rows.length === 0) return {};
  const ranked = [...groupBy(rows, ({ reason }) => reason).values()]
    .flatMap((alike) => alike.slice(0, MAX_ROWS).map((row, rank) => ({ row, rank })))
    .sort((a, b) => a.rank - b.rank);
  const kept = new Set(ranked.slice(0, MAX_ROWS).map(({ row }) => row));
  return { nodes: { total: rows.length, rows: rows.filter((row) => kept.has(row)) } };
}
