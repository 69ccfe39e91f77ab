import type { Cluster } from '@bayplan/api/clusters';
import { describeStale, describeUnobserved } from '@bayplan/api/coverage-wording';
import type { Gap } from '@bayplan/api/history';
import type { QuestionName, ResponseTo } from '@bayplan/api/questions';
import { UserError } from '@bayplan/common';
import { listed } from '@bayplan/format';
import type { Ask } from './tools/tool';

export interface AskedCluster {
  readonly name: string;
  readonly ask: Ask;
  /** What puts the answers so far in doubt. */
  readonly warnings: ReadonlySet<string>;
}

/** It is called anew for each call of a tool. `at` is the instant that the tool will ask about. */
export type OpenCluster = (
  wanted: { readonly cluster?: string | undefined; readonly at?: string | undefined },
  signal: AbortSignal,
) => Promise<AskedCluster>;

/** `parameters` are those of the path, the cluster among them, and of the query. */
export type AskServer = <Name extends QuestionName>(
  name: Name,
  parameters: object,
  body: unknown,
  signal: AbortSignal,
) => Promise<ResponseTo<Name>>;

const MAX_CLUSTERS_NAMED = 20;

async function onlyCluster(ask: AskServer, signal: AbortSignal): Promise<Cluster> {
  const { items } = await ask('/clusters', {}, undefined, signal);
  if (items[0] && items.length === 1) return items[0];
  const names = items.map(({ name }) => name);
  throw new UserError(
    `The server follows ${listed(names, MAX_CLUSTERS_NAMED) || 'no cluster'}. Name one in "cluster".`,
  );
}

function doubtsAboutPresent(cluster: Cluster): string[] {
  const { state, origin, unreadKinds } = cluster;
  return [
    state === 'stale' && describeStale(cluster),
    state === 'syncing' && 'The server is still reading the cluster, so the answer may be incomplete.',
    state !== 'syncing' &&
      origin === 'cluster' &&
      unreadKinds.length > 0 &&
      `Bayplan cannot read ${listed(unreadKinds, Infinity)}, so the answer does not count them.`,
  ].filter((doubt) => doubt !== false);
}

/** The clusters of a running Bayplan, whether it is this process or another. */
export const clustersOfServer =
  (askServer: AskServer, defaultName?: string): OpenCluster =>
  async ({ cluster: wanted = defaultName, at }, signal) => {
    const cluster = await (wanted === undefined
      ? onlyCluster(askServer, signal)
      : askServer('/clusters/{cluster}', { cluster: wanted }, undefined, signal));
    const warnings = new Set(at === undefined ? doubtsAboutPresent(cluster) : []);
    if (cluster.missingPods) warnings.add(cluster.missingPods);
    return {
      name: cluster.name,
      warnings,
      async ask(name, parameters, body) {
        const answer = await askServer(name, Object.assign({ cluster: cluster.name }, parameters), body, signal);
        const { gap }: { gap?: Gap } = answer;
        if (gap) warnings.add(describeUnobserved(gap));
        return answer;
      },
    };
  };
