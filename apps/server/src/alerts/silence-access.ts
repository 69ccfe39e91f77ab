import type { SilenceRecord } from '@bayplan/alerts';
import { maySilence, namespacesOf, silenceLiesIn } from '@bayplan/api/grants';
import type { SilenceFields } from '@bayplan/api/patterns';
import { ForbiddenError, type NamespaceSet } from '@bayplan/common';
import type { Read } from '../clusters/read';

const ROWS_PER_READ = 500;

export function requireWithin(match: SilenceFields, namespaces: NamespaceSet): void {
  if (silenceLiesIn(match, namespaces)) return;
  throw new ForbiddenError(
    'A silence of yours must name its namespaces, workloads or findings, and all of them must be in your namespaces.',
  );
}

export function requireOperator({ caller, cluster, visible }: Read, match: SilenceFields): void {
  if (maySilence(caller, cluster.name, match)) return;
  if (namespacesOf(caller, cluster.name, 'operator')) requireWithin(match, visible);
  throw new ForbiddenError(
    `This takes the operator role in all that the silence covers, and ${caller.name} is a viewer there.`,
  );
}

/** The first that lie wholly in the namespaces. Their patterns are text to the database, so they are sifted here. */
export async function silencesWithin(
  visible: NamespaceSet,
  wanted: number,
  beforeId: string | undefined,
  list: (limit: number, beforeId: string | undefined) => Promise<SilenceRecord[]>,
): Promise<SilenceRecord[]> {
  const limit = visible.isAll ? wanted : ROWS_PER_READ;
  const own: SilenceRecord[] = [];
  for (let cursor = beforeId; own.length < wanted;) {
    const rows = await list(limit, cursor);
    own.push(...rows.filter(({ match }) => silenceLiesIn(match, visible)));
    if (rows.length < limit) break;
    cursor = rows.at(-1)?.id;
  }
  return own.slice(0, wanted);
}
