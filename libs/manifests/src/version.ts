import type { ClusterView } from '@bayplan/cluster';
import { SCHEMA_MINOR } from './schemas';

/** What is known of the API server's version, 1.`minor`. */
export interface ServerVersion {
  readonly minor?: number;
  /** Without it, `minor` is the least that the version can be. */
  readonly exact?: boolean;
}

const minorOf = (version: string | undefined) => Number(/^v?1\.(\d{1,3})\b/.exec(version ?? '')?.[1] ?? 0);

export function statedVersion(version: string | undefined): ServerVersion | undefined {
  const minor = minorOf(version);
  return minor ? { minor, exact: true } : undefined;
}

/** A file seldom gives the version, but no kubelet may be newer than its API server. */
export function serverVersionOf(view: ClusterView): ServerVersion {
  const stated = statedVersion(view.info?.version);
  if (stated) return stated;
  const newest = view.nodes().reduce((most, { kubeletVersion }) => Math.max(most, minorOf(kubeletVersion)), 0);
  return newest ? { minor: newest } : {};
}

export const isNewerThanSchemas = ({ minor = 0 }: ServerVersion): boolean => minor > SCHEMA_MINOR;

export const mayBeNewerThanSchemas = (version: ServerVersion): boolean => !version.exact || isNewerThanSchemas(version);
