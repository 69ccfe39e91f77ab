import { DESCRIPTORS, FIRST_RELEASE_KINDS, isEssential, WATCHED_KINDS, type WatchedKind } from '@bayplan/cluster';
import { messageOf, UserError } from '@bayplan/common';
import type { ApiClient } from '../client/api-client';
import { causeOf, CredentialsError, isRefusal, privateCauseOf, statusOf } from '../client/faults';
import type { ClusterChoice, Target } from '../client/kubeconfig';
import { textAt } from '../json/paths';
import { Connection } from './connection';
import { rulesFor } from './degraded';
import { readVersion } from './read-once';
import { readJsonList, ResourceApi } from './resource-api';
import { TIMING } from './timing';
import { openMetrics, whyNoMetrics } from './usage';

export interface Diagnosis {
  readonly name: string;
  /** A warning is for what Bayplan can do without; a failure for what is set up wrongly. */
  readonly status: 'ok' | 'warning' | 'failed';
  readonly detail: string;
}

const silenceMs = TIMING.probeTimeoutMs;
const ok = (name: string, detail: string): Diagnosis => ({ name, status: 'ok', detail });
const failed = (name: string, detail: string): Diagnosis => ({ name, status: 'failed', detail });

function describeCredentials({ user, context }: Target): string {
  if (context === undefined) return "the ServiceAccount's token";
  const has = (...fields: string[]) => fields.some((field) => user?.raw[field]);
  if (has('tokenFile')) return 'a token file';
  if (has('token')) return 'a token';
  if (has('username')) return 'a password';
  if (has('client-certificate', 'client-certificate-data')) return 'a client certificate';
  if (has('exec')) return `the plugin ${textAt(user?.raw, 'exec', 'command')}`;
  if (has('auth-provider')) return `the ${textAt(user?.raw, 'auth-provider', 'name')} provider`;
  return 'none';
}

/** Tries each verb, since an access review can be wrong about a proxy or a webhook in between. */
async function checkResource(api: ResourceApi): Promise<Diagnosis> {
  const { kind } = api;
  const { plural, group, neededFor } = DESCRIPTORS[kind];
  const name = [plural, group].filter(Boolean).join('.');
  const opened = new AbortController();
  let verb = 'list';
  try {
    const resourceVersion = await api.currentVersion({ silenceMs });
    verb = 'watch';
    const listener = { opened: () => opened.abort(), event() {} };
    await api.watch({ resourceVersion, timeoutSeconds: 1 }, { silenceMs, signal: opened.signal }, listener);
  } catch (error) {
    if (opened.signal.aborted) return ok(name, 'list, watch');
    if (api.isNotInstalled(error)) return ok(name, 'not installed');
    const needed = isEssential(kind) ? 'Bayplan cannot run without it' : `needed for ${neededFor}`;
    if (statusOf(error) === 404) {
      return {
        name,
        status: isEssential(kind) ? 'failed' : 'warning',
        detail: `not served by this cluster; ${needed}`,
      };
    }
    if (statusOf(error) !== 403) return failed(name, `cannot ${verb}: ${causeOf(error)}; ${needed}`);
    // A role that was complete for the first release must not begin to fail.
    const status = FIRST_RELEASE_KINDS.includes(kind) ? 'failed' : 'warning';
    return { name, status, detail: `${verb} is forbidden; ${needed}; add the rule ${rulesFor([kind])}` };
  }
  return ok(name, 'list, watch');
}

async function checkKind(client: ApiClient, kind: WatchedKind): Promise<Diagnosis> {
  const checks = await Promise.all(ResourceApi.allOf(client, kind).map(checkResource));
  return checks.reduce((worst, check) => (worst.status === 'ok' || check.status === 'failed' ? check : worst));
}

async function checkIdentity(client: ApiClient): Promise<Diagnosis> {
  const name = 'cluster identity';
  try {
    const namespace = await client.json({ path: '/api/v1/namespaces/kube-system', silenceMs });
    return ok(name, `kube-system has the UID ${textAt(namespace, 'metadata', 'uid')}`);
  } catch (error) {
    if (!isRefusal(error)) return failed(name, causeOf(error));
    return {
      name,
      status: 'warning',
      detail: "cannot get the namespace kube-system; history is filed under the server's address",
    };
  }
}

async function checkMetrics(client: ApiClient, plural: string): Promise<Diagnosis> {
  const name = `${plural}.metrics.k8s.io`;
  try {
    await readJsonList((await openMetrics(client, plural, { query: { limit: 1 }, silenceMs })).body, () => {});
    return ok(name, 'list');
  } catch (error) {
    return {
      name,
      status: statusOf(error) === 404 ? 'warning' : 'failed',
      detail: `${whyNoMetrics(error)}; usage is unknown without Prometheus`,
    };
  }
}

async function checkServer(client: ApiClient, target: Target): Promise<Diagnosis[]> {
  let version: string | undefined;
  try {
    version = await readVersion(client, silenceMs);
    // A gateway may let anybody read the version.
    await new ResourceApi(client, 'Node').currentVersion({ silenceMs }).catch((error: unknown) => {
      if (statusOf(error) === 401) throw error;
    });
  } catch (error) {
    return [
      failed(
        error instanceof CredentialsError || statusOf(error) === 401 ? 'credentials' : 'API server',
        privateCauseOf(error),
      ),
    ];
  }
  const server = `answers${version ? `, Kubernetes ${version}` : ''}`;
  const resources = await Promise.all([
    checkIdentity(client),
    ...WATCHED_KINDS.map((kind) => checkKind(client, kind)),
    ...['nodes', 'pods'].map((plural) => checkMetrics(client, plural)),
  ]);
  return [
    target.cluster.parsed.skipTLSVerify
      ? { name: 'API server', status: 'warning', detail: `${server}; its certificate is not verified` }
      : ok('API server', server),
    ok('credentials', describeCredentials(target)),
    ...resources,
  ];
}

/** Stops at the first failure that would make all later checks fail too. */
export async function diagnoseCluster(choice: ClusterChoice): Promise<Diagnosis[]> {
  let connection: Connection;
  try {
    connection = new Connection(choice, TIMING);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [failed('kubeconfig', messageOf(error))];
  }
  const checks = await connection.use(undefined, (client) => checkServer(client, connection.target));
  return [ok('kubeconfig', connection.description), ...checks];
}
