import { formatTime, shortNodeName } from '@bayplan/format';
import type { OnlyNode } from './reconstruct';

export function describeOnlyNode({ node, at, amongSelected }: OnlyNode): string {
  const [day, time = ''] = formatTime(at).split('T');
  const only = amongSelected ? 'Of the nodes that it selects, only' : 'Only';
  return `${only} ${shortNodeName(node)} was schedulable at ${time.slice(0, 5)} UTC on ${day}.`;
}
