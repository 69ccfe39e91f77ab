import type { IncomingMessage } from 'node:http';
import { parse, serialize } from 'cookie';
import { basePathOf } from '../http/base-path';

export const SESSION_COOKIE = 'bayplan_sign_in';

interface Reach {
  /** The cookie is for the pages under this address. */
  readonly url: string | undefined;
  /** Of the page that asks, where it is known. */
  readonly origin?: string;
  readonly sameSite?: 'strict' | 'lax';
}

export const cookiesOf = ({ headers }: IncomingMessage): Record<string, string | undefined> =>
  parse(headers.cookie ?? '');

/** The value of a Set-Cookie header. */
export function setCookie(
  name: string,
  value: string,
  seconds: number,
  { url, origin, sameSite = 'strict' }: Reach,
): string {
  // TLS ends at a proxy, so only the page's origin shows it. A port-forward is plain HTTP, whatever publicUrl says.
  const secure = (origin ?? url ?? '').startsWith('https:');
  return serialize(name, value, { maxAge: seconds, secure, httpOnly: true, sameSite, path: basePathOf(url) });
}

export const sessionCookie = (value: string, lastsMs: number, reach: Reach): string =>
  setCookie(SESSION_COOKIE, value, Math.ceil(lastsMs / 1000), reach);
