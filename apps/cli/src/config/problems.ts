import type { z } from 'zod';
import { listed } from '@bayplan/format';
import { keysAt, type Path } from './keys';

export interface Problem {
  readonly path: Path;
  /** A key under the path that should not be there. */
  readonly key?: string;
  readonly message: string;
}

const MAX_KEYS_LISTED = 12;

/** A missing space or comma can turn a URL or a secret into a key. */
const isPlainKey = (key: string) => /^(?!whsec)[a-z][a-z_./-]{0,62}\d?$/i.test(key);

/** As in `[0].url`, to follow a variable's name. */
export const formatSteps = (path: Path): string =>
  path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${isPlainKey(part) ? part : '…'}`)).join('');

/** As in `alerts.receivers[0].url`. */
export const formatPath = (path: Path): string => formatSteps(path).replace(/^\./, '');

const TYPE_NAMES: Readonly<Record<string, string>> = {
  object: 'keys and values',
  record: 'keys and values',
  array: 'a list',
  string: 'text',
};

function unknownKey(path: Path, key: string): Problem {
  const known = keysAt(path);
  if (known.includes(key)) return { path, key, message: `The key ${key} does not go with this type` };
  const what = isPlainKey(key) ? `Unknown key ${key}` : 'Unknown key; a space after a colon may be missing';
  return { path, key, message: `${what}. The keys here are ${listed(known, MAX_KEYS_LISTED)}` };
}

export function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path.map((part) => (typeof part === 'number' ? part : String(part)));
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => unknownKey(path, key));
    case 'invalid_key': {
      const [parent, key] = [path.slice(0, -1), String(path.at(-1))];
      if (keysAt(parent).length > 0) return [unknownKey(parent, key)];
      return [{ path: parent, key, message: issue.issues[0]?.message ?? issue.message }];
    }
    case 'invalid_value':
      return [{ path, message: `Expected one of ${issue.values.map(String).join(', ')}` }];
    case 'invalid_type':
      if (issue.input === undefined) return [{ path, message: 'A value is required' }];
      if (issue.message.startsWith('Expected')) return [{ path, message: issue.message }];
      return [{ path, message: `Expected ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}` }];
    default:
      return [{ path, message: issue.message }];
  }
}
