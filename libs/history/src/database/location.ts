import { join, resolve } from 'node:path';
import { UserError } from '@bayplan/common';

/** A PostgreSQL server, the embedded database in a folder, or an embedded one that is gone when it is closed. */
export type DatabaseLocation = { readonly url: string } | { readonly dataDir: string } | 'memory';

/** Where the embedded database keeps PostgreSQL's own files. */
export const filesIn = (dataDir: string): string => join(dataDir, 'postgres');

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped / ? or # in a password can make its first part pass for a port, and the rest for a path or a query.
  const misread = url && [url.pathname, url.hash, ...url.searchParams.keys()].some((part) => part.includes('@'));
  if (url && !misread && /^postgres(ql)?:$/.test(url.protocol)) return url;
  // The text is not quoted: it may hold a password.
  throw new UserError(
    'The database URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE. ' +
      'Percent-encode any of / ? # @ in the password.',
  );
}

/** For people, and so without credentials. */
export function describeLocation(location: DatabaseLocation): string {
  if (location === 'memory') return 'the in-memory database';
  if ('dataDir' in location) return `the embedded database in ${resolve(location.dataDir)}`;
  const { host, pathname, searchParams } = parseUrl(location.url);
  return `PostgreSQL at ${searchParams.get('host') ?? host}${pathname}`;
}

export const isEmbedded = (location: DatabaseLocation): boolean => location === 'memory' || 'dataDir' in location;
