// A server on the two teams' cluster and on one more, with a past, alerts, an incident, silences and usage.
import { cpSync } from 'node:fs';
import { pino } from 'pino';
import { configSchema } from '@bayplan/api/config';
import { routeOf, urlOf } from '@bayplan/api/routes';
import { deployed, node, pod } from '@bayplan/cluster/testing';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { createToken, startServer } from '@bayplan/server';
import { poolsOf } from '../../apps/cli/src/config/pools';
import { pricingOf } from '../../apps/cli/src/config/prices';
import { Receiver, scratch, until } from './index';
import { ScriptedSource } from './scripted-source';
import { goneTeam, MARKER, THEIRS, theirs, twoTeams } from './two-teams';

export const [sre, team, viewer, oneCluster] = Array.from({ length: 4 }, createToken);
export const prod = new ScriptedSource('prod', [...twoTeams(), ...goneTeam()]);
const other = new ScriptedSource('zqx-cluster', [node('zqx-node'), ...deployed('zqx-web', ['zqx-node'])]);
const dataDir = scratch();
export let server, past, known;
let receiver;

async function start() {
  const webhook = (name, match) => ({ type: 'webhook', name, url: receiver.url, secret: 'whsec_c2VjcmV0', match });
  const config = configSchema.parse({
    access: {
      tokens: [
        { name: 'sre', hash: sre.hash, role: 'operator' },
        { name: 'team', hash: team.hash, role: 'operator', clusters: ['prod'], namespaces: ['shop', 'shop-*'] },
        { name: 'viewer', hash: viewer.hash, clusters: ['prod'], namespaces: ['shop'] },
        { name: 'one', hash: oneCluster.hash, clusters: ['prod'] },
      ],
    },
    limits: { requestsPerSecond: 100_000 },
    pools: [{ name: 'general', max: 3, autoscaler: 'cluster-autoscaler' }],
    prices: { currency: 'USD', instanceTypes: [{ name: 'm5.xlarge', hourly: 0.2 }] },
    objectives: [
      {
        name: 'everybody',
        survive: 'node',
        namespaces: ['shop', THEIRS, 'zqx-typo'],
        selector: 'app in (cart, zqx-db)',
      },
      { name: 'zqx-own', survive: 'zone', namespaces: [THEIRS], selector: 'app=zqx-db' },
    ],
    alerts: {
      for: '0s',
      downFor: '0s',
      groupWait: '0s',
      receivers: [
        webhook('everything'),
        webhook('zqx-by-namespace', { namespaces: [THEIRS] }),
        webhook('zqx-by-label', { labels: { team: 'zqx-label' } }),
        webhook('zqx-by-cluster', { clusters: ['zqx-cluster'] }),
      ],
    },
  });
  const configure = (inForce, name) => ({ pools: poolsOf(inForce, name), ...pricingOf(inForce, name) });
  const clusters = [prod, other].map((source) => ({
    name: source.name,
    source,
    scheduler: DEFAULT_SCHEDULER_CONFIG,
  }));
  const log = pino({ level: 'error' });
  server = await startServer({
    host: '127.0.0.1',
    port: 0,
    clusters,
    config,
    configure,
    database: { dataDir },
    version: '0',
    log,
  });
  await until('the clusters to be live', async () =>
    (await get(sre, '/clusters')).items.every(({ state, recordedThrough }) => state === 'live' && recordedThrough),
  );
}

export const headersOf = ({ token }) => ({ authorization: `Bearer ${token}` });

export async function ask(caller, name, { body, ...parameters } = {}) {
  const { method, path } = routeOf(name);
  const url = urlOf(name, { ...(path.includes('{cluster}') && { cluster: 'prod' }), ...parameters });
  const headers = { ...headersOf(caller), ...(body && { 'content-type': 'application/json' }) };
  const response = await fetch(`${server.url}/${url}`, { method, headers, body: body && JSON.stringify(body) });
  return { status: response.status, answer: await response.json() };
}

export async function get(caller, name, parameters) {
  const { status, answer } = await ask(caller, name, parameters);
  if (status >= 300) throw new Error(`${name} answered ${status}: ${answer.detail}`);
  return answer;
}

/** Each marker with the text around it. */
export function markersIn(answer) {
  const cursor = typeof answer?.next === 'string' ? Buffer.from(answer.next, 'base64url').toString() : '';
  const text = JSON.stringify({ ...answer, next: cursor });
  return [...text.matchAll(new RegExp(MARKER, 'gi'))].map(({ index }) =>
    text.slice(Math.max(0, index - 70), index + 50),
  );
}

/** Resolves with an instant up to which everything is in the history. */
async function recorded() {
  const now = Date.now();
  const passed = async () => Date.parse((await get(sre, '/clusters/{cluster}')).recordedThrough) > now;
  await until('the history to reach the present', passed);
  return new Date(now + 1).toISOString();
}

const podsOf = (objects) => objects.filter(({ kind }) => kind === 'Pod');

/** Created without a node, and then bound, as a scheduler would. */
function schedule(objects) {
  const unbound = (each) => ({ ...each, spec: { ...each.spec, nodeName: undefined }, status: { phase: 'Pending' } });
  prod.put(objects.filter(({ kind }) => kind !== 'Pod'));
  for (const each of podsOf(objects)) prod.put([unbound(each), each]);
}

function preemptOurPod() {
  const victim = pod('victim', { nodeName: 'b', priority: -1 });
  const boss = theirs('zqx-boss', ['b'], '100m', { priority: 100 });
  podsOf(boss)[0].metadata.uid = '7f3a';
  const conditions = [{ type: 'DisruptionTarget', status: 'True', reason: 'PreemptionByScheduler' }];
  const metadata = { ...victim.metadata, deletionTimestamp: new Date().toISOString() };
  schedule([victim]);
  prod.put([{ ...victim, metadata, status: { phase: 'Running', conditions } }]);
  const about = { kind: 'Pod', namespace: 'shop', name: 'victim', uid: 'Pod/shop/victim' };
  prod.event(about, 'Preempted', 'Preempted by pod 7f3a on node b');
  prod.event(about, 'Preempted', `Preempted by ${THEIRS}/zqx-boss-zqx12-0 on node b`);
  prod.remove([victim]);
  schedule(boss);
}

function evictTheirPod() {
  const objects = theirs('zqx-evicted', ['c'], '1m');
  const [evicted] = podsOf(objects);
  const conditions = [{ type: 'DisruptionTarget', status: 'True', reason: 'EvictionByEvictionAPI' }];
  const metadata = { ...evicted.metadata, deletionTimestamp: new Date().toISOString() };
  prod.put([...objects, { ...evicted, metadata, status: { phase: 'Running', conditions } }]);
  prod.remove(objects);
}

async function failNode() {
  const [failing, ready] = [false, true].map((isReady) => node('f', { zone: 'z1', ready: isReady, cpu: '300m' }));
  const residents = [...deployed('solo', ['f']), ...theirs('zqx-solo', ['f'], '200m')];
  prod.put([ready, ...residents]);
  await recorded();
  prod.put([failing]);
  await until('an incident of both teams', async () =>
    (await get(sre, 'incidents')).items.some(({ workloads }) => workloads.length > 1),
  );
}

export const silence = (caller, match, comment = 'Ours') =>
  ask(caller, 'POST silences', { body: { match, comment, duration: '1h' } });

export async function setStage() {
  receiver = await Receiver.start();
  receiver.refuse({ status: 500, body: 'Cannot tell zqx-team' });
  cpSync(process.env.BAYPLAN_TEST_EMPTY_DATABASE, dataDir, { recursive: true });
  await start();
  const since = await recorded();
  schedule(deployed('late', ['a', 'a'], { podSpec: { nodeSelector: { 'eks.amazonaws.com/nodegroup': 'general' } } }));
  preemptOurPod();
  prod.put(theirs('zqx-api', ['a', 'a'], '710m'));
  prod.event(
    { kind: 'Node', namespace: '', name: 'a' },
    'SystemOOM',
    'System OOM encountered, victim process: zqx-process',
  );
  prod.event({ kind: 'Pod', namespace: THEIRS, name: 'zqx-bare' }, 'Evicted', 'Container zqx-container used too much');
  evictTheirPod();
  await failNode();
  await until(
    'an alert of late',
    async () => (await get(sre, 'alerts', { workload: 'shop/Deployment/late' })).items[0],
  );
  past = await recorded();
  prod.remove(goneTeam().reverse());
  await silence(sre, { namespace: THEIRS }, 'About zqx-api');
  await silence(sre, { rule: 'node-colocation' }, 'Until zqx-team has moved');
  await silence(sre, { namespace: 'shop', workload: `shop/Deployment/shy,${THEIRS}/Deployment/zqx-api` });
  await recorded();

  // From here on, only the history knows of the namespace that is gone.
  await server.close();
  await start();
  prod.warn('Skipped the Pod zqx-odd of zqx-team.');
  const idsOf = async (name, query) => (await get(sre, name, query)).items.map(({ id }) => id);
  known = {
    since,
    token: team.token,
    findings: await idsOf('findings', { namespace: 'shop', details: false }),
    alerts: await idsOf('alerts'),
    incidents: await idsOf('incidents'),
    silence: (await silence(team, { namespace: 'shop-dev' })).answer.id,
  };
}

export async function clearStage() {
  await server?.close();
  await receiver?.stop();
}
