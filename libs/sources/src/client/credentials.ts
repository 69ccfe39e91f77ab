import { readFile } from 'node:fs/promises';
import type { OutgoingHttpHeaders } from 'node:http';
import { resolve } from 'node:path';
import { isFields, messageOf, type Fields } from '@bayplan/cluster';
import type { User } from '@kubernetes/client-node/dist/config_types.js';
import { fieldsAt, textAt } from '../json/paths';
import { runExecPlugin, type ExecCredential } from './exec-plugin';
import { CredentialsError } from './faults';
import type { Target } from './kubeconfig';

export interface Credential {
  readonly headers: OutgoingHttpHeaders;
  readonly tls: { readonly ca?: string; readonly cert?: string; readonly key?: string };
  /** By the wall clock, which runs on while a laptop sleeps. */
  readonly renewAt: number;
}

/** As often as client-go looks at a token file. */
const REREAD_MS = 60_000;
const RENEW_EARLY_MS = 30_000;
const SHORTEST_USE_MS = 1000;

async function load(
  what: string,
  folder: string,
  file?: string | null,
  base64?: string | null,
): Promise<string | undefined> {
  if (base64) return Buffer.from(base64, 'base64').toString();
  if (!file) return undefined;
  const path = resolve(folder, file);
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    throw new CredentialsError(`the ${what} ${path} cannot be read (${textAt(error, 'code') ?? messageOf(error)})`);
  }
}

function impersonationHeaders(user: Fields): OutgoingHttpHeaders {
  const extras = Object.entries(fieldsAt(user, 'as-user-extra'));
  const all = [
    ['impersonate-user', user['as']],
    ['impersonate-uid', user['as-uid']],
    ['impersonate-group', user['as-groups']],
    ...extras.map(([key, values]) => [`impersonate-extra-${encodeURIComponent(key)}`, values] as const),
  ] as const;
  return Object.fromEntries(
    all.filter(([, value]) => value).map(([name, value]) => [name, [value].flat().map(String)]),
  );
}

/** The older `auth-provider` entries, such as oidc, are left to the Kubernetes client. */
async function providerAuthorization(user: User): Promise<string | undefined> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  const { name, authProvider } = user as { name: string; authProvider: unknown };
  config.loadFromClusterAndUser(
    { name, server: 'https://unused.invalid', skipTLSVerify: false },
    { name, authProvider },
  );
  const options = { headers: {} };
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    throw new CredentialsError(`the auth provider of the user "${name}" failed: ${messageOf(error)}`);
  });
  return textAt(options.headers, 'Authorization');
}

function clusterForPlugin({ raw }: Target['cluster'], ca: string | undefined): Fields {
  const extension = [raw['extensions']]
    .flat()
    .find((item) => textAt(item, 'name') === 'client.authentication.k8s.io/exec');
  const { 'certificate-authority': _file, extensions: _extensions, ...fields } = raw;
  return { ...fields, 'certificate-authority-data': ca && btoa(ca), config: fieldsAt(extension)['extension'] };
}

function renewalTime(issued: ExecCredential | undefined): number {
  const now = Date.now();
  if (!issued) return now + REREAD_MS;
  const lifeMs = (issued.expiresAt ?? Infinity) - now;
  return now + Math.max(SHORTEST_USE_MS, lifeMs / 2, lifeMs - RENEW_EARLY_MS);
}

export async function loadCredential(
  { cluster, user }: Target,
  plugin: { timeoutMs: number; signal: AbortSignal },
): Promise<Credential> {
  const ca = await load('certificate authority', cluster.folder, cluster.parsed.caFile, cluster.parsed.caData);
  if (!user) return { headers: {}, tls: { ca }, renewAt: renewalTime(undefined) };
  const { parsed, raw, folder } = user;
  const cert = await load('client certificate', folder, parsed.certFile, parsed.certData);
  const key = await load('client key', folder, parsed.keyFile, parsed.keyData);
  const fromFile = load('token file', folder, textAt(raw, 'tokenFile'));
  const staticToken = (await (parsed.token ? fromFile.catch(() => undefined) : fromFile)) ?? textAt(parsed, 'token');
  const { exec } = raw;
  const issued =
    isFields(exec) && !staticToken
      ? await runExecPlugin(exec, { ...plugin, folder, cluster: clusterForPlugin(cluster, ca) })
      : undefined;
  const token = (issued?.token ?? staticToken)?.trim();
  const basic = parsed.username && Buffer.from(`${parsed.username}:${parsed.password ?? ''}`).toString('base64');
  let authorization = token ? `Bearer ${token}` : basic && `Basic ${basic}`;
  if (!authorization && parsed.authProvider) authorization = await providerAuthorization(parsed);
  return {
    headers: { ...(authorization && { authorization }), ...impersonationHeaders(raw) },
    tls: { ca, cert: issued?.cert ?? cert, key: issued?.key ?? key },
    renewAt: renewalTime(issued),
  };
}
