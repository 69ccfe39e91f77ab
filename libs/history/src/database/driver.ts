import type { Prisma } from '../generated/prisma/client';
import type { FolderLock } from './folder-lock';

/** Plain SQL on one connection, for the scripts that Prisma cannot run. */
export interface Session {
  run(script: string): Promise<unknown>;
  rows<Row extends object>(sql: string, values?: unknown[]): Promise<Row[]>;
}

/** What differs between the embedded database and a server. */
export interface Driver {
  readonly adapter: NonNullable<Prisma.PrismaClientOptions['adapter']>;
  /** Set while calls would only wait in vain. */
  readonly outage?: Error | undefined;
  /** The database has stopped, and must be opened anew. */
  readonly hasCrashed?: boolean;
  /** Only a database in a folder has visitors. */
  readonly receive?: FolderLock['receive'] | undefined;
  withSession<T>(use: (session: Session) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}
