// Finds the place in a chart that a rendered field came from.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import type { LintFinding } from '@bayplan/api/lint';
import { isFields, type Fields } from '@bayplan/cluster';
import { UserError } from '@bayplan/common';

type Location = LintFinding['location'];

interface Place {
  readonly file: string;
  readonly line: number;
}

export const CHART_FILE = 'Chart.yaml';
const MAX_TEMPLATE_BYTES = 2 ** 20;

export function requireChart(folder: string): void {
  if (!existsSync(join(folder, CHART_FILE)))
    throw new UserError(`--chart should be a Helm chart's folder, but there is no ${join(folder, CHART_FILE)}.`);
}

function textOf(file: string): string | undefined {
  const entry = existsSync(file) ? statSync(file) : undefined;
  return entry?.isFile() && entry.size <= MAX_TEMPLATE_BYTES ? readFileSync(file, 'utf8') : undefined;
}

const unquoted = (text: string) => text.trim().replace(/^(["'])(.*)\1$/, '$2');

/** What is written out of the name of the object whose kind is on that line: the parts between template actions. */
function nameParts(lines: readonly string[], kindLine: number): string[] {
  const start = lines.findLastIndex((line, index) => index < kindLine && line.startsWith('---'));
  const end = lines.findIndex((line, index) => index > kindLine && line.startsWith('---'));
  const [, metadata = ''] = lines
    .slice(start + 1, end < 0 ? undefined : end)
    .join('\n')
    .replaceAll(/\{\{[^{}]*\}\}/g, '*')
    .split(/^metadata:/m);
  return unquoted(/[\s{,]name:([^\n,}#]*)/.exec(metadata)?.[1] ?? '*').split('*');
}

function mayRenderAs([first = '', ...rest]: readonly string[], name: string): boolean {
  if (rest.length === 0) return first === name;
  return name.startsWith(first) && name.endsWith(rest.at(-1) ?? '') && rest.every((part) => name.includes(part));
}

/** Of several objects of a kind, it is the one that spells out most of the name. Undefined where that does not settle it. */
function kindLineOf(lines: readonly string[], { kind, name }: Location['object']): number | undefined {
  const ofKind = [...lines.keys()].filter(
    (index) => unquoted(/^kind:([^#]*)/.exec(lines[index] ?? '')?.[1] ?? '') === kind,
  );
  if (ofKind.length <= 1) return ofKind[0] ?? 0;
  const [best, next] = ofKind
    .map((line) => ({ line, parts: nameParts(lines, line) }))
    .filter(({ parts }) => mayRenderAs(parts, name))
    .map(({ line, parts }) => ({ line, known: parts.join('').length }))
    .sort((a, b) => b.known - a.known);
  return best?.known === next?.known ? undefined : best?.line;
}

/** A template is no YAML, so this follows the field's keys down the text for as long as they are written out. */
function lineIn(text: string, { object, field }: Location): number {
  const lines = text.split('\n');
  const kindLine = kindLineOf(lines, object);
  if (kindLine === undefined) return 1;
  let found = kindLine;
  for (const key of field?.split(/\.|\[\d+\]\.?/).filter(Boolean) ?? []) {
    const isKey = (line = '') => line.replace(/^[\s-]+/, '').startsWith(`${key}:`);
    const next = lines.findIndex((line, index) => index > found && (isKey(line) || line.startsWith('---')));
    if (!isKey(lines[next])) break;
    found = next;
  }
  return found + 1;
}

function describedIn(chart: string): Fields {
  const document = parseDocument(textOf(join(chart, CHART_FILE)) ?? '');
  const described: unknown = document.errors.length === 0 && document.toJS();
  return isFields(described) ? described : {};
}

/** Helm calls a subchart by its alias or its name, and its folder may have neither. */
function subchartOf(chart: string, called: string): string | undefined {
  const { dependencies } = describedIn(chart);
  const all = Array.isArray(dependencies) ? dependencies.filter(isFields) : [];
  const { name = called, repository } = all.find((each) => (each['alias'] ?? each['name']) === called) ?? {};
  const local = typeof repository === 'string' ? /^file:\/\/(.+)/.exec(repository)?.[1] : undefined;
  const parent = join(chart, 'charts');
  const folders = existsSync(`${parent}/`) ? readdirSync(parent).map((folder) => join(parent, folder)) : [];
  return [...(local ? [join(chart, local)] : []), ...folders].find((folder) => describedIn(folder)['name'] === name);
}

/** For a subchart that is packed, or not fetched. */
function dependencyIn(chart: string, called: string): Place | undefined {
  const file = join(chart, CHART_FILE);
  const names = (line: string) => [...line.matchAll(/\b(?:alias|name):\s*["']?([\w.-]+)/g)].map(([, name]) => name);
  const index = (textOf(file) ?? '').split('\n').findIndex((line) => names(line).includes(called));
  return index < 0 ? undefined : { file, line: index + 1 };
}

function placeBelow(chart: string, path: readonly string[], location: Location): Place | undefined {
  const [first, called, ...rest] = path;
  if (first === 'charts' && called) {
    const subchart = subchartOf(chart, called);
    return subchart === undefined ? dependencyIn(chart, called) : placeBelow(subchart, rest, location);
  }
  const file = join(chart, ...path);
  const text = textOf(file);
  return text === undefined ? undefined : { file, line: lineIn(text, location) };
}

/** Helm begins a template's path with the chart's name, whatever its folder is called. Undefined where it is not there. */
export function placeInChart(location: Location, chart: string | undefined): Place | undefined {
  const [name, ...path] = location.template?.split('/') ?? [];
  if (name === undefined || path.length === 0 || [name, ...path].includes('..')) return undefined;
  return chart === undefined
    ? (placeBelow('.', path, location) ?? placeBelow(name, path, location))
    : placeBelow(chart, path, location);
}
