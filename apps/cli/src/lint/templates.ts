// Finds the place in a chart that a rendered field came from.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { LintFinding } from '@bayplan/api/lint';

const MAX_TEMPLATE_BYTES = 2 ** 20;

/** A template is no YAML, so this follows the field's keys down the text for as long as they are written out. */
function lineIn(text: string, { object, field }: LintFinding['location']): number {
  const lines = text.split('\n');
  let found = Math.max(
    0,
    lines.findIndex((line) => line.trimEnd() === `kind: ${object.kind}`),
  );
  for (const key of field?.split(/\.|\[\d+\]\.?/).filter(Boolean) ?? []) {
    const isKey = (line = '') => line.replace(/^[\s-]+/, '').startsWith(`${key}:`);
    const next = lines.findIndex((line, index) => index > found && (isKey(line) || line.startsWith('---')));
    if (!isKey(lines[next])) break;
    found = next;
  }
  return found + 1;
}

/** Helm begins a template's path with the chart's name, whatever its folder is called. Undefined where it is not there. */
export function placeInChart(location: LintFinding['location'], chart: string | undefined) {
  const parts = location.template?.split('/') ?? [];
  if (parts.length < 2 || parts.includes('..')) return undefined;
  const within = join(...parts.slice(1));
  const file = (chart === undefined ? [within, join(...parts)] : [join(chart, within)]).find((path) =>
    existsSync(path),
  );
  const entry = file === undefined ? undefined : statSync(file);
  if (file === undefined || !entry?.isFile() || entry.size > MAX_TEMPLATE_BYTES) return undefined;
  return { file, line: lineIn(readFileSync(file, 'utf8'), location) };
}
