// Tells a template from what it renders to. Braces are at home in alerting rules, dashboards and arguments.
import { isFields, type Fields } from '@bayplan/cluster';
import { UserError } from '@bayplan/common';

export const RENDER_FIRST = 'this is a template, not a manifest. Render it first, as with helm template.';

/** An action that begins a line or a value, where YAML would take it for a map. */
const BARE_ACTION = /^(?:\s*|[^#"']*(?::|^\s*-) +)\{\{/;

/** For a document that could not be read: the line of its first action. */
export function templateLineIn(lines: readonly string[], firstLine: number): number | undefined {
  for (let index = firstLine - 1; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (index >= firstLine && line.startsWith('---')) break;
    if (line.includes('{{') && BARE_ACTION.test(line.slice(0, 1000))) return index + 1;
  }
  return undefined;
}

/** What the parser makes of the key in `{{ .Values.name }}`, which it reads as a map within a map. */
const MAP_AS_KEY = '[object Object]';
const MAX_DEPTH = 12;

/** An image is the one such field of a workload in which the API server accepts braces. */
function actionIn(value: unknown, path: string, depth: number, isWorkload: boolean): string | undefined {
  if (typeof value === 'string') {
    const isName = path === 'metadata.name' || (isWorkload && /ontainers\[\d+\]\.image$/.test(path));
    return isName && value.includes('{{') ? path : undefined;
  }
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return undefined;
  if (isFields(value) && MAP_AS_KEY in value) return path;
  for (const [key, part] of Object.entries(value)) {
    const own = Array.isArray(value) ? `${path}[${key}]` : `${path}${path && '.'}${key}`;
    const found = actionIn(part, own, depth + 1, isWorkload);
    if (found !== undefined) return found;
  }
  return undefined;
}

export function requireRendered(object: Fields, placeOf: (field: string) => string): void {
  const field = actionIn(object, '', 0, /^(?:apps\/|batch\/|v1$)/.test(String(object['apiVersion'])));
  if (field !== undefined) throw new UserError(`${placeOf(field)}: ${RENDER_FIRST}`);
}
