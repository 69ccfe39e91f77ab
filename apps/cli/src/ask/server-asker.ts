import { requireTarget } from '@bayplan/analysis/inventory';
import { NotFoundError } from '@bayplan/common';
import type { Asker } from './asker';
import { askFirst } from './pages';
import type { ServerClient } from './server-client';

export function serverAsker(client: ServerClient, cluster: string, at: string | undefined): Asker {
  const ask: Asker['ask'] = (name, parameters, body) =>
    client.ask(name, Object.assign({ cluster, at }, parameters), body);

  const all: Asker['all'] = async (name, parameters) => (await askFirst(ask, name, parameters, Infinity)).items;

  return {
    cluster,
    description: `${cluster}${at ? ` at ${at}` : ''}`,
    ask,
    all,
    kubernetesVersion: async () => (await client.ask('/clusters/{cluster}', { cluster })).version ?? undefined,
    async leadFindings(ids) {
      const leads = [];
      for (const id of ids) {
        try {
          leads.push(await ask('findings/{id}', { id }));
        } catch (error) {
          if (!(error instanceof NotFoundError)) throw error;
        }
      }
      return leads;
    },
    async findWorkload(target) {
      const { namespace, kind, name } = requireTarget(await all('workloads', { namespace: target.namespace }), target);
      return { namespace, kind, name };
    },
  };
}
