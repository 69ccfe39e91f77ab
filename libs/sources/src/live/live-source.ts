import { resolve } from 'node:path';
import { UserError } from '@bayplan/common';
import { privateCauseOf, isRefusal } from '../client/faults';
import type { ClusterChoice } from '../client/kubeconfig';
import { textAt } from '../json/paths';
import type { Source } from '../source';
import { Connection } from './connection';
import { readOnce } from './read-once';
import { Session } from './session';
import { TIMING } from './timing';

/** Rejects with a UserError where no cluster is configured. It does not connect yet. */
export async function liveSource(choice: ClusterChoice = {}, timing = TIMING): Promise<Source> {
  const connection = new Connection(choice, timing);
  const { target, address, description } = connection;
  const unreachable = (error: unknown): never => {
    throw new UserError(`Cannot use ${description}: ${privateCauseOf(error)}.`, { cause: error });
  };
  return {
    origin: 'cluster',
    name: target.context ?? 'in-cluster',
    kubectlTarget: { kubeconfig: choice.kubeconfig && resolve(choice.kubeconfig), context: target.context },
    description,
    read: (options) =>
      connection.use(undefined, (client, signal) => readOnce(client, options, timing, signal)).catch(unreachable),
    identify: (outer) =>
      connection.use(outer, async (client, signal) => {
        const request = { path: '/api/v1/namespaces/kube-system', silenceMs: timing.probeTimeoutMs, signal };
        try {
          return textAt(await client.json(request), 'metadata', 'uid') ?? address;
        } catch (error) {
          if (!isRefusal(error)) return unreachable(error);
          // A server that is starting forbids everything. That must not file the history under another name.
          await client.json({ ...request, path: '/api/v1/nodes', query: { limit: 1 } }).catch(unreachable);
          const again = await client
            .json(request)
            .catch((second: unknown) => (isRefusal(second) ? undefined : unreachable(second)));
          return textAt(again, 'metadata', 'uid') ?? address;
        }
      }),
    watch: (sink, { usageIntervalMs, otherUsage, signal: outer, now = Date.now }) =>
      connection.use(outer, (client, signal) =>
        new Session(client, sink, timing, now, signal).run(usageIntervalMs, otherUsage),
      ),
  };
}
