// What each page of the dashboard loads on the large cluster. Those of the longest work are in long-work.ts.
import type { Bench } from './harness/bench';
import { type Visit, weighPages } from './harness/pages';

const CHANGES = 10_000;

export async function pages(bench: Bench): Promise<void> {
  const rig = await bench.large();
  const { server, api } = rig;
  const podOf = async (workload: string) =>
    (await server.get<{ items: { name: string; node: string }[] }>('pods', { workload })).items[0];
  const before = new Date().toISOString();
  await api.order({ do: 'churn', rate: bench.options.rate, changes: bench.sized(CHANGES) });
  await rig.caughtUp();
  await server.recorded();
  const [pending, placed] = [await podOf('data/Deployment/trainer'), await podOf('shop/Deployment/cart')];
  const [finding] = (await server.get<{ items: { id: string }[] }>('findings', { limit: 1, details: false })).items;
  const manifest = JSON.stringify({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'new', namespace: 'shop' },
    spec: {
      selector: { matchLabels: { app: 'new' } },
      template: { metadata: { labels: { app: 'new' } }, spec: { containers: [{ name: 'app', image: 'app' }] } },
    },
  });

  const visits: Visit[] = [
    { name: 'overview', path: 'overview', shows: 'eu-west-1a' },
    { name: 'findings', path: 'findings', shows: /replicas/ },
    { name: 'a finding', path: `findings/${encodeURIComponent(finding.id)}`, shows: /Fixes/ },
    { name: 'alerts', path: 'alerts', shows: /Alerts/ },
    { name: 'exposure', path: 'alerts?tab=exposure', shows: /Exposure/ },
    { name: 'incidents', path: 'alerts?tab=incidents', shows: /Incidents/ },
    { name: 'history', path: 'alerts?tab=events', shows: /Bound|Created/i },
    { name: 'removals', path: 'alerts?tab=removals', shows: /Removals/ },
    { name: 'a past instant', path: `workloads?at=${before}`, shows: 'Deployment' },
    { name: 'a comparison with the past', path: `map?since=${before}`, shows: /moved|replaced/i, hasMap: true },
    { name: 'workloads', path: 'workloads', shows: 'Deployment' },
    { name: 'a workload', path: 'workloads/shop/Deployment/cart', shows: 'eu-west-1a' },
    { name: 'a DaemonSet', path: 'workloads/kube-system/DaemonSet/node-agent', shows: 'node-agent-0' },
    { name: 'a node', path: `nodes/${placed.node}`, shows: 'If it were lost' },
    { name: 'why a pod is on its node', path: `pods/shop/${placed.name}`, shows: /score/i },
    { name: 'why a pod is Pending', path: `pods/data/${pending.name}`, shows: /Insufficient cpu/i },
    { name: 'capacity and scale-down', path: 'capacity', shows: 'Scale-down' },
    { name: "a pool's nodes", path: 'capacity?pool=general&by=node', shows: 'Scale-down' },
    { name: 'usage and cost', path: 'usage', shows: /\$|USD/ },
    { name: 'a lost zone', path: 'what-if?step=lose-zone:eu-west-1a', shows: 'Table of pods', hasMap: true },
    {
      name: 'checked manifests',
      path: 'what-if/manifests',
      act: async (page) => {
        await page.locator('textarea').fill(manifest);
        await page.getByRole('button', { name: 'Check', exact: true }).click();
      },
      shows: 'Placement depends on',
    },
  ];
  await weighPages(bench, rig, visits);
}
