// Lenient readers for JSON that is only looked at. What is kept goes through the normaliser's strict ones.
import { isFields, type Fields } from '@bayplan/cluster';

export function valueAt(root: unknown, ...path: string[]): unknown {
  let value = root;
  for (const field of path) value = isFields(value) ? value[field] : undefined;
  return value;
}

export function fieldsAt(root: unknown, ...path: string[]): Fields {
  const value = valueAt(root, ...path);
  return isFields(value) ? value : {};
}

export function textAt(root: unknown, ...path: string[]): string | undefined {
  const value = valueAt(root, ...path);
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value ? value : undefined;
}
