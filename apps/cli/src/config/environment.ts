import { parse } from 'yaml';
import { isFields } from '@bayplan/cluster';
import { commaSeparated } from '../options';
import { environmentKeys, type EnvironmentKey, type Path } from './keys';
import type { Problem } from './problems';

export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\$\{|\$\{([A-Za-z_]\w*)\}|\$\{/g;

/**
 * Replaces `${NAME}` in values, after parsing, so that what a variable holds is never read as YAML.
 * A section with nothing in it counts as left out. A deeper key does not, since an empty route would match all.
 */
export function expandVariables(root: unknown, env: Environment): { value: unknown; unset: Problem[] } {
  const unset: Problem[] = [];
  const expandText = (text: string, path: Path) =>
    text.replaceAll(REFERENCE, (reference, name?: string) => {
      if (reference === '$${') return '${';
      // Secrets made from files often end in a line break.
      const value = name && Object.hasOwn(env, name) ? env[name]?.trim() : undefined;
      if (value) return value;
      const message = name
        ? `The environment variable ${name} is ${value === undefined ? 'not set' : 'empty'}`
        : 'Expected a variable such as ${NAME}; write $${ for the characters themselves';
      unset.push({ path, message });
      return '';
    });
  const expand = (value: unknown, path: Path): unknown => {
    if (typeof value === 'string') return expandText(value, path);
    if (Array.isArray(value)) return value.map((item, i) => expand(item, [...path, i]));
    if (!isFields(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        item === null && path.length < 2 ? undefined : expand(item, [...path, key]),
      ]),
    );
  };
  return { value: expand(root, []), unset };
}

function valueOf(text: string, type: unknown): unknown {
  if (type === 'array') return commaSeparated(text);
  if (type === 'integer' && Number.isFinite(Number(text))) return Number(text);
  try {
    return type === 'yaml' ? parse(text, { logLevel: 'error' }) : text;
  } catch {
    // The parser's message would quote it. As text, the schema refuses it.
    return text;
  }
}

function setAt(parent: unknown, [key = '', ...rest]: readonly string[], value: unknown): void {
  if (!isFields(parent)) return;
  Object.assign(parent, { [key]: rest.length === 0 ? value : (parent[key] ?? {}) });
  if (rest.length > 0) setAt(parent[key], rest, value);
}

/** Writes the `BAYPLAN_*` variables into the configuration, and gives the keys that it set. */
export function overrideFromEnvironment(config: unknown, env: Environment): EnvironmentKey[] {
  // Listing the keys is a part of every command's start-up that most can do without.
  if (!Object.keys(env).some((name) => name.startsWith('BAYPLAN_'))) return [];
  const given = environmentKeys().filter(({ variable }) => env[variable]?.trim());
  for (const { variable, path, type } of given) setAt(config, path, valueOf(env[variable]?.trim() ?? '', type));
  return given;
}
