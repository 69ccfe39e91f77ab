import http from 'node:http';
import https from 'node:https';
import { BlockList, isIP } from 'node:net';
import { UserError } from '@bayplan/common';

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

export const isLoopback = (url: URL): boolean => /^(?:localhost|::1|127(?:\.\d+){3})$/.test(hostOf(url));

function inSubnet(address: string, subnet: string): boolean {
  const [network = '', bits = ''] = subnet.split('/');
  const version = isIP(network);
  if (!version || version !== isIP(address) || !/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128))
    return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

/** One entry of NO_PROXY, as Go reads it. */
function exempts(entry: string, server: URL): boolean {
  const host = hostOf(server);
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return inSubnet(host, entry);
  const [, name = '', port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (port && port !== (server.port || (server.protocol === 'https:' ? '443' : '80'))) return false;
  const domain = name.replace(/^\*\./, '.');
  return host === domain || (!isIP(host) && host.endsWith(domain.startsWith('.') ? domain : `.${domain}`));
}

function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string) => env[name] || env[name.toLowerCase()];
  const exemptions =
    read('NO_PROXY')
      ?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) ?? [];
  if (isLoopback(server) || exemptions.some((entry) => exempts(entry, server))) return undefined;
  return read(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
}

/** `proxyUrl` wins over the environment. */
export function proxyFor(server: URL, proxyUrl: string | undefined, env = process.env): URL | undefined {
  const text = proxyUrl || proxyFromEnvironment(server, env);
  if (!text) return undefined;
  const address = text.includes('://') ? text : `http://${text}`;
  // The address may hold a password, so it is not quoted.
  if (!/^(?:https?|socks5h?):/i.test(address) || !URL.canParse(address)) {
    throw new UserError(
      `${proxyUrl ? 'proxy-url' : 'The proxy in the environment'} is not an http, https or socks5 URL.`,
    );
  }
  return new URL(address);
}

const PROXY_TIMEOUT_MS = 15_000;

export async function createAgent(server: URL, proxy: URL | undefined): Promise<http.Agent> {
  // TCP keep-alive stops a NAT from forgetting a quiet watch.
  const options = { keepAlive: true, keepAliveMsecs: 15_000, maxFreeSockets: 4 };
  const secure = server.protocol === 'https:';
  if (!proxy) return secure ? new https.Agent(options) : new http.Agent(options);
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // Go lets the proxy resolve names, whichever way the scheme is spelled.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), options);
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy, timeout: PROXY_TIMEOUT_MS });
}
