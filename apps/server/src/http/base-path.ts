import type { IncomingMessage, Server } from 'node:http';

/** Where `publicUrl` puts Bayplan, with a slash at each end. */
export const basePathOf = (publicUrl: string | undefined): string =>
  publicUrl ? new URL(publicUrl).pathname.replace(/\/*$/, '/') : '/';

/**
 * Some proxies strip the sub-path and some pass it on, so both are accepted. Call this after the socket has attached,
 * since that takes over the server's listeners.
 */
export function stripBasePath(server: Server, basePath: string): void {
  if (basePath === '/') return;
  const prefix = basePath.slice(0, -1);
  const strip = (request: IncomingMessage) => {
    const rest = request.url?.startsWith(prefix) ? request.url.slice(prefix.length) : undefined;
    if (rest !== undefined && /^($|[/?])/.test(rest)) request.url = rest.startsWith('/') ? rest : `/${rest}`;
  };
  server.prependListener('request', strip).prependListener('upgrade', strip);
}
