import { splitPatterns, type NamespaceLists } from '@bayplan/common';
import { Prisma } from '../generated/prisma/client';

const likeOf = (pattern: string) => pattern.replaceAll(/[\\%_]/g, '\\$&').replaceAll('*', '%');

/** The condition that a text is one of some namespaces. A null is in no set but that of all. */
export const inNamespaces = (text: Prisma.Sql, lists: NamespaceLists = []): Prisma.Sql =>
  lists.map(splitPatterns).reduce(
    (others, { taken, leftOut }) => Prisma.sql`${others}
        AND ${text} LIKE ANY(${taken.map(likeOf)}::text[]) AND ${text} NOT LIKE ALL(${leftOut.map(likeOf)}::text[])`,
    Prisma.sql`TRUE`,
  );
