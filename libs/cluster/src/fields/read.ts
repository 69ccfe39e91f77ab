// Readers for fields of untrusted JSON. Null means absent, and a value of the wrong type is an OddField.
import { parseAmount } from '../values/quantity';
import { cleanName, cleanText } from '../values/text';
import type { IntOrPercent, Labels, ResourceList } from '../values/types';

export type Fields = Readonly<Record<string, unknown>>;

export class OddField extends Error {}

export const NO_FIELDS: Readonly<Record<string, never>> = Object.freeze({});

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function odd(field: string, wanted: string, value: unknown): never {
  const found = Array.isArray(value) ? 'a list' : isFields(value) ? 'an object' : JSON.stringify(value).slice(0, 40);
  throw new OddField(`${field} should be ${wanted}, but is ${found}`);
}

export function missing(field: string): never {
  throw new OddField(`${field} is missing`);
}

const asFields = (value: unknown, field: string): Fields => (isFields(value) ? value : odd(field, 'an object', value));

export function optionalObject(parent: Fields, field: string): Fields | undefined {
  const value = parent[field];
  return value == null ? undefined : asFields(value, field);
}

export const object = (parent: Fields, field: string): Fields => optionalObject(parent, field) ?? NO_FIELDS;

/** Far more than any name, label or scheduler's message has. */
const MAX_TEXT_LENGTH = 16_384;
const LAST_TIME = Date.UTC(10_000, 0) - 1;

/** Hand-written YAML leaves `1` and `true` unquoted. */
function asText(value: unknown, field: string): string {
  if (typeof value === 'string') return cleanText(value, MAX_TEXT_LENGTH);
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : odd(field, 'text', value);
}

/** Empty text is absent, as it is in Kubernetes' Go types. */
export function text(parent: Fields, field: string): string | undefined {
  const value = parent[field];
  return value == null ? undefined : asText(value, field) || undefined;
}

/** Kubernetes allows an object no longer name, but does not check the names in references. */
const MAX_NAME_LENGTH = 253;

/** Text that becomes a key, or a part of a path. */
export function identifier(parent: Fields, field: string, unfit?: RegExp): string | undefined {
  const value = parent[field];
  return value && typeof value === 'string' ? cleanName(value, MAX_NAME_LENGTH, unfit) : text(parent, field);
}

export function integer(parent: Fields, field: string): number | undefined {
  const value = parent[field];
  if (value == null) return undefined;
  return typeof value === 'number' && Number.isInteger(value) ? value : odd(field, 'a whole number', value);
}

export function intOrPercent(parent: Fields, field: string): IntOrPercent | undefined {
  const value = parent[field];
  return typeof value === 'string' && /^\d+%$/.test(value) ? value : integer(parent, field);
}

/** An object's times are often the same, and so are its siblings'. */
let lastTime: { readonly value: unknown; readonly parsed: number } | undefined;

/** Container runtimes write the year 1 or 1970 for a time that they do not know. */
export function time(parent: Fields, field: string): number | undefined {
  const value = parent[field];
  if (value == null || value === '') return undefined;
  if (lastTime?.value !== value) {
    const parsed = value instanceof Date ? value.getTime() : Date.parse(asText(value, field));
    if (Number.isNaN(parsed)) return odd(field, 'a time', value instanceof Date ? String(value) : asText(value, field));
    lastTime = { value, parsed };
  }
  return lastTime.parsed > 0 ? Math.min(lastTime.parsed, LAST_TIME) : undefined;
}

/** An empty list is absent. */
function list<T>(parent: Fields, field: string, read: (item: unknown) => T): T[] | undefined {
  const value = parent[field];
  if (value == null) return undefined;
  if (!Array.isArray(value)) return odd(field, 'a list', value);
  return value.length > 0 ? value.map(read) : undefined;
}

export const texts = (parent: Fields, field: string): string[] | undefined =>
  list(parent, field, (item) => asText(item ?? '', field));

export const each = <T>(parent: Fields, field: string, read: (item: Fields) => T): T[] | undefined =>
  list(parent, field, (item) => read(asFields(item, field)));

const NO_OBJECTS: readonly Fields[] = [];

/** The list itself, and no copy: a pod's conditions alone are looked through several times. */
export function objects(parent: Fields, field: string): readonly Fields[] {
  const value = parent[field];
  if (value == null) return NO_OBJECTS;
  if (!Array.isArray(value)) return odd(field, 'a list', value);
  for (const item of value) asFields(item, field);
  return value as Fields[];
}

export const nonEmpty = <List extends readonly unknown[]>(items: List): List | undefined =>
  items.length > 0 ? items : undefined;

export const flag = (holds: unknown): true | undefined => (holds ? true : undefined);

/** An object none of whose fields is set is absent. */
export const unlessBlank = <T extends object>(value: T): T | undefined =>
  Object.values(value).some((field) => field !== undefined) ? value : undefined;

function mapOf<T>(parent: Fields, field: string, read: (value: unknown, key: string) => T) {
  const source = object(parent, field);
  let result: Record<string, T> | undefined;
  for (const key in source) (result ??= {})[cleanText(key, MAX_TEXT_LENGTH)] = read(source[key], key);
  return result;
}

export const labels = (parent: Fields, field: string): Labels | undefined =>
  mapOf(parent, field, (value, key) => asText(value ?? '', key));

// A cluster has few distinct quantities, and parsing one exactly takes big integers.
const MAX_CACHED_AMOUNTS = 4096;
const cpuAmounts = new Map<unknown, number>();
const otherAmounts = new Map<unknown, number>();

function asAmount(value: unknown, resource: string): number {
  const cache = resource === 'cpu' ? cpuAmounts : otherAmounts;
  let amount = cache.get(value);
  if (amount === undefined) {
    amount = parseAmount(resource, asText(value ?? 0, resource));
    if (amount === undefined || amount < 0) return odd(resource, 'a quantity such as 250m or 1Gi', value);
    if (cache.size >= MAX_CACHED_AMOUNTS) cache.clear();
    cache.set(value, amount);
  }
  return amount;
}

export const amount = (parent: Fields, field: string, resource = field): number | undefined =>
  parent[field] == null ? undefined : asAmount(parent[field], resource);

export const amounts = (parent: Fields, field: string): ResourceList | undefined => mapOf(parent, field, asAmount);

export const condition = (status: Fields, type: string): Fields =>
  objects(status, 'conditions').find((item) => item['type'] === type) ?? NO_FIELDS;

/** YAML 1.2 reads an unquoted `True` as a boolean. */
export const holds = (item: Fields): boolean => item['status'] === 'True' || item['status'] === true;
