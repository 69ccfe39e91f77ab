import type { ReceiverConfig, Route } from '@bayplan/api/alerts-config';
import type { BareFinding } from '../alert';

export interface Routable {
  readonly finding: Pick<BareFinding, 'rule' | 'namespace'>;
  readonly labels: Readonly<Record<string, string>>;
}

/** `*` stands for any run of characters. */
function matchesPattern(pattern: string, text: string | null | undefined): boolean {
  if (typeof text !== 'string') return false;
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return text === first;
  let end = text.startsWith(first) ? first.length : Infinity;
  for (const part of middle) {
    const at = text.indexOf(part, end);
    end = at < 0 ? Infinity : Math.max(end, at + part.length);
  }
  return end <= text.length - last.length && text.endsWith(last);
}

const matchesAny = (patterns: readonly string[] | undefined, text: string | null) =>
  patterns?.some((pattern) => matchesPattern(pattern, text)) ?? true;

const matchesRoute = (route: Route, cluster: string, { finding, labels }: Routable) =>
  matchesAny(route.clusters, cluster) &&
  matchesAny(route.namespaces, finding.namespace) &&
  matchesAny(route.rules, finding.rule) &&
  Object.entries(route.labels ?? {}).every(([key, pattern]) => matchesPattern(pattern, labels[key]));

export function route(
  { match, exclude }: ReceiverConfig,
  cluster: string,
  alert: Routable,
): 'routed' | 'unmatched' | 'excluded' {
  if (match && !matchesRoute(match, cluster, alert)) return 'unmatched';
  return exclude && matchesRoute(exclude, cluster, alert) ? 'excluded' : 'routed';
}
