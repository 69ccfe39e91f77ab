import { SECOND_MS } from '@bayplan/common';

export type Labels = Readonly<Record<string, string | undefined>>;

type Values = string | readonly string[];

/** A label must have this value, one of these values, or none of them. The empty value is a label that is absent. */
export type Matchers = Readonly<Record<string, Values | { readonly not: Values }>>;

const literal = (value: string) => value.replaceAll(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`);

function matcher(label: string, wanted: Matchers[string]): string {
  const [values, equals, matches] =
    typeof wanted === 'object' && 'not' in wanted ? [wanted.not, '!=', '!~'] : [wanted, '=', '=~'];
  // PromQL reads a string as Go does, which takes all of JSON's escapes.
  return typeof values === 'string'
    ? `${label}${equals}${JSON.stringify(values)}`
    : `${label}${matches}${JSON.stringify(values.map(literal).join('|'))}`;
}

export const selector = (metric: string, ...all: readonly Matchers[]): string =>
  `${metric}{${all.flatMap((matchers) => Object.entries(matchers).map(([label, wanted]) => matcher(label, wanted))).join(',')}}`;

/** As in `[300s]`. */
export const duration = (ms: number): string => `${Math.max(1, Math.ceil(ms / SECOND_MS))}s`;

/** A scraper that sets `namespace` or `pod` to its target's moves the series' own to `exported_namespace` and so on. */
export const ownLabel = (labels: Labels, name: string): string | undefined =>
  labels[`exported_${name}`] ?? labels[name];

/** What `by (...)` must keep for `ownLabel` to read these labels. */
export const withExported = (...names: readonly string[]): string =>
  names.flatMap((name) => [name, `exported_${name}`]).join(',');
