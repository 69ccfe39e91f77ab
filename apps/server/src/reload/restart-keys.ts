import type { Config } from '@bayplan/api/config';
import { sameContent } from '@bayplan/common';

/** What is made from these is made once. The chart restarts its pods for the same keys. */
export const RESTART_KEYS = ['publicUrl', 'retention', 'usage', 'prometheus'] as const;
/** In an entry of `clusters`. */
export const CLUSTER_RESTART_KEYS = ['scheduler', 'prometheus'] as const;

const pick = <From, Key extends keyof From>(from: From | undefined, keys: readonly Key[]) =>
  Object.fromEntries(keys.map((key) => [key, from?.[key]])) as Pick<From, Key>;

const entryOf = ({ clusters }: Config, cluster: string) => clusters.find(({ name }) => name === cluster);

/** The entries of other clusters than those followed are for other processes. */
export function keysNeedingRestart(running: Config, read: Config, followed: readonly string[]): string[] {
  const inCluster = (name: string) =>
    CLUSTER_RESTART_KEYS.filter((key) => !sameContent(entryOf(running, name)?.[key], entryOf(read, name)?.[key]));
  return [
    ...RESTART_KEYS.filter((key) => !sameContent(running[key], read[key])),
    ...new Set(followed.flatMap(inCluster).map((key) => `clusters[].${key}`)),
  ];
}

export const withRestartKeysKept = (running: Config, read: Config, followed: readonly string[]): Config => ({
  ...read,
  ...pick(running, RESTART_KEYS),
  clusters: followed.map((name) => ({
    ...entryOf(read, name),
    name,
    ...pick(entryOf(running, name), CLUSTER_RESTART_KEYS),
  })),
});
