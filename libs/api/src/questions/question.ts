import type { z } from 'zod';
import type { Role } from '../access';

/**
 * How a question is answered for a caller who may see only some clusters or namespaces. The router acts on it, and then
 * makes anonymous whatever of other teams is still in the answer.
 *
 * - `caller`: it says nothing about any cluster.
 * - `clusters`: it lists clusters, and its function leaves out those that the caller may not see.
 * - `cluster`: nodes and totals. Its answer has no field for a namespace, a workload or a pod.
 * - `namespace`: it is about one thing in the path's `{namespace}`. The router refuses another team's.
 * - `finding`: likewise, for the namespace in the finding's `{id}`.
 * - `namespaces`: its function narrows it by `visible`, before it pages, counts or sums. The router refuses a filter
 *   that names another team's pod or workload.
 */
export type QuestionScope = 'caller' | 'clusters' | 'cluster' | 'namespace' | 'finding' | 'namespaces';

export interface Question {
  /** One line, for the OpenAPI document. */
  readonly summary: string;
  /** The OpenAPI tag. `Dashboard` marks what exists only to draw the dashboard, and may change in any release. */
  readonly tag: string;
  /** The least role that may ask. */
  readonly role: Role | 'anyone';
  /** Without one, it is closed to every caller who may not see everything. */
  readonly scope?: QuestionScope;
  /** Its filters are patterns, so the router leaves it to its function to refuse those that reach too far. */
  readonly matchesPatterns?: boolean;
  /** Without one, every parameter is refused: an `at` that was ignored would pass the present off as the past. */
  readonly query?: z.ZodType;
  readonly body?: z.ZodType;
  readonly answer: z.ZodType;
  /** The default is 200. */
  readonly status?: number;
  /** For a 404 that has more fields than an ordinary problem. */
  readonly notFound?: { readonly description: string; readonly schema: z.ZodType };
}

export type Questions = Readonly<Record<string, Question>>;
