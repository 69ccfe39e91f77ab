import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { createAgent, hostOf } from './proxy';

interface Content {
  /** POST by default. */
  readonly method?: string;
  readonly headers: http.OutgoingHttpHeaders;
  readonly body: string;
  readonly signal: AbortSignal;
  /** Called once the whole request has left. */
  readonly onSent?: () => void;
  /** The authorities to trust, in place of the usual ones. */
  readonly ca?: string;
}

export const basicAuthorization = (username: string, password: string): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

const basic = ({ username, password }: URL) =>
  basicAuthorization(decodeURIComponent(username), decodeURIComponent(password));

/** A plain request is handed to the proxy whole, since proxies commonly allow CONNECT to port 443 alone. */
const forwarded = (url: URL, proxy: URL, headers: Content['headers']): https.RequestOptions => ({
  protocol: proxy.protocol,
  hostname: hostOf(proxy),
  port: proxy.port || (proxy.protocol === 'https:' ? 443 : 80),
  servername: isIP(hostOf(proxy)) ? '' : proxy.hostname,
  path: url.origin + url.pathname + url.search,
  headers: { ...headers, host: url.host, ...(proxy.username && { 'proxy-authorization': basic(proxy) }) },
});

/** Each request has a connection of its own, since one that was kept may have been closed meanwhile. It follows no redirect. */
export async function request(
  url: URL,
  proxy: URL | undefined,
  { method = 'POST', headers, body, signal, onSent, ca }: Content,
): Promise<http.IncomingMessage> {
  const forwarder = url.protocol === 'http:' && proxy?.protocol.startsWith('http') ? proxy : undefined;
  const agent = proxy && !forwarder ? await createAgent(url, proxy) : undefined;
  const options = {
    method,
    headers,
    agent: agent ?? false,
    signal,
    ...(ca && { ca }),
    ...(forwarder && forwarded(url, forwarder, headers)),
  };
  return new Promise((resolve, reject) => {
    // A request that is still waiting for its tunnel does not report an abort.
    signal.addEventListener('abort', () => reject(new Error('Aborted')));
    ((forwarder ?? url).protocol === 'https:' ? https : http)
      .request(url, options, resolve)
      .on('error', reject)
      .on('finish', () => onSent?.())
      .on('close', () => agent?.destroy())
      .end(body);
  });
}
