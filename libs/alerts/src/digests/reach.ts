import type { ReceiverConfig, Route } from '@bayplan/api/alerts-config';
import { matchesPattern } from '@bayplan/common';
import { listed } from '@bayplan/format';
import { route } from '../stages/route';

type Subject = { readonly namespace: string | null; readonly rule?: string | undefined };

/** What a receiver's routes take of one cluster. */
export interface Reach {
  /** As the filter `namespace` takes them. With none, it is every namespace. */
  readonly namespaces: readonly string[];
  /** Set where labels or rules take less than whole namespaces. */
  readonly part?: {
    /** What can follow "in". */
    readonly description: string;
    /** Without a rule, whether it would take any alert of that workload. */
    readonly takes: (subject: Subject, labels: Readonly<Record<string, string>>) => boolean;
  };
}

const appliesTo = (cluster: string, { clusters }: Route) =>
  clusters?.some((one) => matchesPattern(one, cluster)) ?? true;

const isFiner = ({ labels = {}, rules }: Route) => Object.keys(labels).length > 0 || rules !== undefined;

function describeRoute({ namespaces, labels = {}, rules }: Route): string {
  const pairs = Object.entries(labels).map((label) => label.join('='));
  const places = namespaces ? listed(namespaces) : undefined;
  const subjects = pairs.length > 0 ? `the workloads with ${listed(pairs)}${places ? ` in ${places}` : ''}` : places;
  return `${subjects ?? 'every namespace'}${rules ? ` for ${listed(rules)}` : ''}`;
}

/** Undefined where it gets nothing of that cluster. */
export function reachOf(receiver: ReceiverConfig, cluster: string): Reach | undefined {
  const { match = {} } = receiver;
  const exclude = receiver.exclude && appliesTo(cluster, receiver.exclude) ? receiver.exclude : undefined;
  const wholly = exclude && !isFiner(exclude) ? exclude : undefined;
  if (!appliesTo(cluster, match) || (wholly && !wholly.namespaces)) return undefined;
  const namespaces = [...(match.namespaces ?? []), ...(wholly?.namespaces ?? []).map((pattern) => `!${pattern}`)];
  if (!isFiner(match) && exclude === wholly) return { namespaces };
  const anyRule = { ...receiver, match: { ...match, rules: undefined }, exclude: exclude?.rules ? undefined : exclude };
  return {
    namespaces,
    part: {
      description: `${describeRoute(match)}${exclude ? `, except ${describeRoute(exclude)}` : ''}`,
      takes: ({ namespace, rule }, labels) =>
        route(rule ? receiver : anyRule, cluster, { finding: { namespace, rule: rule ?? '' }, labels }) === 'routed',
    },
  };
}
