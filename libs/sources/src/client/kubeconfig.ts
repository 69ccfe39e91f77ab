// KubeConfig itself is not used to load files: importing it loads the whole generated client, and it merges them
// unlike kubectl, which lets the first definition of a name win.
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { isFields, type Fields } from '@bayplan/cluster';
import { listed, unknownName } from '@bayplan/format';
import { messageOf, UserError } from '@bayplan/common';
import {
  newClusters,
  newContexts,
  newUsers,
  type Cluster,
  type User,
} from '@kubernetes/client-node/dist/config_types.js';
import { asText } from '../text';
import { parseYaml } from '../files/parse-yaml';
import { fieldsAt, textAt } from '../json/paths';
import { SyntaxFault } from '../json/syntax';

export interface ClusterChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** An entry as the Kubernetes client reads it, its raw fields for what that drops, and the folder its paths start from. */
export interface Entry<T> {
  readonly parsed: T;
  readonly raw: Fields;
  readonly folder: string;
  /** The kubeconfig that defines it; undefined in a cluster. */
  readonly file?: string;
}

export interface Target {
  /** Undefined in a cluster. */
  readonly context: string | undefined;
  readonly cluster: Entry<Cluster>;
  readonly user: Entry<User> | undefined;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

function kubeconfigPaths(explicit: string | undefined): string[] {
  if (explicit) return [explicit];
  const named = process.env['KUBECONFIG']?.split(delimiter).filter(Boolean) ?? [];
  return named.length > 0 ? named : [join(homedir(), '.kube', 'config')];
}

function readKubeconfig(path: string): Fields {
  let config: unknown;
  try {
    config = parseYaml(asText(readFileSync(path)), (newlines) => newlines + 1) ?? {};
  } catch (error) {
    if (error instanceof SyntaxFault) {
      throw new UserError(`Cannot read the kubeconfig ${path}, line ${error.line}: ${error.message}.`);
    }
    const cause = textAt(error, 'code') === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new UserError(`Cannot read the kubeconfig ${path}: ${cause}.`);
  }
  if (!isFields(config) || (config['kind'] ?? 'Config') !== 'Config') {
    throw new UserError(`${path} is not a kubeconfig. Saved objects are read with -f.`);
  }
  return config;
}

function loadKubeconfigs(explicit: string | undefined) {
  const paths = kubeconfigPaths(explicit).filter((path) => explicit || existsSync(path));
  const files = paths.map((path) => ({ file: resolve(path), config: readKubeconfig(path) }));

  function merge<T extends { name: string }>(
    key: string,
    parse: (raw: unknown, options: { onInvalidEntry: 'filter' }) => T[],
  ) {
    const entries = new Map<string, Entry<T>>();
    for (const { file, config } of files) {
      for (const item of [config[`${key}s`]].flat()) {
        const [parsed] = parse([item], { onInvalidEntry: 'filter' });
        const name = textAt(item, 'name');
        if (parsed && name && !entries.has(name))
          entries.set(name, { parsed, raw: fieldsAt(item, key), folder: dirname(file), file });
      }
    }
    return entries;
  }

  return {
    paths,
    currentContext: files.map(({ config }) => textAt(config, 'current-context')).find(Boolean),
    contexts: merge('context', newContexts),
    clusters: merge('cluster', newClusters),
    users: merge('user', newUsers),
  };
}

function inClusterTarget(): Target | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  if (!host || !port) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const entry = <T>(parsed: T, raw: Fields = {}) => ({ parsed, raw, folder: SERVICE_ACCOUNT });
  return {
    context: undefined,
    cluster: entry({ name: 'in-cluster', server, caFile: 'ca.crt', skipTLSVerify: false }),
    user: entry({ name: 'in-cluster' }, { tokenFile: 'token' }),
  };
}

/** Finds the cluster as kubectl does, but never falls back to localhost. */
export function findTarget(choice: ClusterChoice): Target {
  const { paths, currentContext, contexts, clusters, users } = loadKubeconfigs(choice.kubeconfig);
  const name = choice.context ?? currentContext;
  const where = listed(paths);
  if (contexts.size === 0) {
    const target = choice.context || choice.kubeconfig ? undefined : inClusterTarget();
    if (target) return target;
    const lack = where ? `${where} has no contexts` : `there is no kubeconfig at ${listed(kubeconfigPaths(undefined))}`;
    throw new UserError(
      `No cluster is configured: ${lack}. Give --kubeconfig FILE. Most commands also take -f FILE for a saved cluster, or --demo.`,
    );
  }
  if (!name) {
    throw new UserError(
      `No current context is set in ${where}. Choose one with --context: ${listed([...contexts.keys()], 8)}.`,
    );
  }
  const context = contexts.get(name);
  if (!context) throw new UserError(`${unknownName('context', name, contexts.keys())} Looked in ${where}.`);
  const [clusterName = '', userName] = [textAt(context.raw, 'cluster'), textAt(context.raw, 'user')];
  const [cluster, user] = [clusters.get(clusterName), users.get(userName ?? '')];
  if (!cluster)
    throw new UserError(`The context "${name}" needs a cluster "${clusterName}" with a server, which ${where} lacks.`);
  if (userName && !user) throw new UserError(`The context "${name}" needs a user "${userName}", which ${where} lacks.`);
  return { context: name, cluster, user };
}

/** False only where nothing points at a cluster. A damaged kubeconfig counts, so that its error is seen. */
export function hasClusterConfig(): boolean {
  try {
    const { contexts, currentContext } = loadKubeconfigs(undefined);
    if (contexts.size > 0 || currentContext) return true;
  } catch {
    return true;
  }
  return inClusterTarget() !== undefined && existsSync(SERVICE_ACCOUNT);
}
