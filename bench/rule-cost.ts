// Losing a zone where every workload has a placement rule, beside the same where none has.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deployed, hardAntiAffinity, HOST, needs, node, spread, term, ZONE } from '@bayplan/cluster/testing';
import { runBayplan, scratch } from '../test/support';
import { atMost, type Bench, duration, times, whole } from './harness/bench';
import { resourceUse } from './harness/resource-use';

const DEPLOYMENTS_PER_NODE = 5;

const RULES = {
  'anti-affinity': (app: string) => ({ affinity: hardAntiAffinity(term(app)) }),
  'a spread constraint by node': (app: string) => ({ topologySpreadConstraints: [spread(app, HOST)] }),
  'a spread constraint by zone': (app: string) => ({ topologySpreadConstraints: [spread(app, ZONE)] }),
};

async function cpuMsToLoseZone(nodes: number, ruleOf: (app: string) => object): Promise<number> {
  const apps = Array.from({ length: nodes * DEPLOYMENTS_PER_NODE }, (_, i) => {
    const hosts = [2 * i, 2 * i + 1].map((place) => `node-${place % nodes}`);
    return deployed(`app-${i}`, hosts, { podSpec: { ...needs('100m', '128Mi'), ...ruleOf(`app-${i}`) } });
  });
  const hosts = Array.from({ length: nodes }, (_, i) => node(`node-${i}`, { zone: `zone-${i % 3}` }));
  const [file, use] = [join(scratch(), 'cluster.json'), resourceUse()];
  writeFileSync(file, JSON.stringify({ kind: 'List', items: [...hosts, ...apps.flat()] }));
  const args = ['simulate', '-f', file, '--lose-zone', 'zone-0'];
  const { status, stderr } = await runBayplan(args, { env: use.env, timeout: 600_000 });
  if (status !== 0) throw new Error(`bayplan simulate failed: ${stderr}`);
  return use.cpuMs();
}

export async function ruleCost(bench: Bench): Promise<void> {
  const nodes = bench.sized(1000);
  const plainMs = await cpuMsToLoseZone(nodes, () => ({}));
  for (const [name, ruleOf] of Object.entries(RULES)) {
    const ms = await cpuMsToLoseZone(nodes, ruleOf);
    bench.report({
      name: `Losing a zone of ${whole(nodes)} nodes where every workload has ${name}, against no rules`,
      ...atMost(ms / plainMs, 2, times),
      baseline: `${duration(ms)} against ${duration(plainMs)} of processor time`,
    });
  }
}
