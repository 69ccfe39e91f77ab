import { readFile } from 'node:fs/promises';
import type { PrometheusConfig } from '@bayplan/api/prometheus-config';
import { codeOf } from '@bayplan/common';
import { basicAuthorization } from '@bayplan/proxy';
import { PrometheusError } from './errors';

export type PrometheusSettings = PrometheusConfig & { readonly url: string };

export interface Credentials {
  readonly headers: Readonly<Record<string, string>>;
  readonly ca: string | undefined;
  /** Takes the credentials out of a server's text, which may quote the request. */
  readonly redact: (text: string) => string;
}

/** The path is not quoted, since it may be the secret itself, under the wrong key. */
async function readSetting(key: string, file: string): Promise<string> {
  try {
    return (await readFile(file, 'utf8')).trim();
  } catch (error) {
    throw new PrometheusError('refused', `Cannot read the file that prometheus.${key} names (${codeOf(error)}).`);
  }
}

async function readToken(file: string): Promise<string> {
  const token = await readSetting('bearerTokenFile', file);
  if (/^[\x21-\x7E]+$/.test(token)) return token;
  throw new PrometheusError('refused', 'The file that prometheus.bearerTokenFile names must hold one token alone.');
}

async function readAuthority(file: string): Promise<string> {
  const pem = await readSetting('caFile', file);
  if (pem.includes('-----BEGIN CERTIFICATE-----')) return pem;
  throw new PrometheusError('refused', 'The file that prometheus.caFile names holds no PEM certificate.');
}

/** The files are read for each query, since projected tokens and certificates rotate. */
export async function readCredentials(settings: PrometheusSettings): Promise<Credentials> {
  const url = new URL(settings.url);
  const { username = decodeURIComponent(url.username), password = decodeURIComponent(url.password) } = settings;
  const token = settings.bearerTokenFile ? await readToken(settings.bearerTokenFile) : settings.bearerToken;
  const authorization = token ? `Bearer ${token}` : (username || password) && basicAuthorization(username, password);
  const headers = { ...settings.headers, ...(authorization && { authorization }) };
  const secrets = [username, password, url.password, ...url.searchParams.values(), ...Object.values(headers)]
    .flatMap((secret) => [secret, ...secret.split(' ').slice(1)])
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  return {
    headers,
    ca: settings.caFile && (await readAuthority(settings.caFile)),
    redact: (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), text),
  };
}
