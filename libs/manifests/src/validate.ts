import { isFields, type Fields } from '@bayplan/cluster';
import { apiVersionProblem, typeOf } from './api-versions';
import { strategyProblems } from './argo-strategy';
import { meantBy } from './misspelling';
import { childPath, type Problem } from './rules/problems';
import { RULES } from './rules';
import { nameProblem } from './rules/metadata';
import type { FieldRule, Report, TypeRules } from './rules/rule';
import { describeValue, scalarFault, withQuantities } from './scalars';
import { listItemType, mapValueType, SCHEMA_MINOR, type FieldSchema, type Schemas } from './schemas';
import { isDirective, isReplacement, MERGE_KEYS } from './strategic-merge';
import { isRetired, unknownFieldFault, type Place } from './unknown-field';
import { isNewerThanSchemas, type ServerVersion } from './version';

/** The API server that a manifest is meant for. */
export interface Target {
  readonly schemas: Schemas;
  readonly version: ServerVersion;
}

export interface Validation {
  readonly problems: readonly Problem[];
  /** The paths of fields and values that the schemas lack, and that are taken to be a newer cluster's. */
  readonly newer: readonly string[];
}

/** Advice on an unknown field takes a search, so an object that is all faults is not read to its end. */
const MAX_PROBLEMS = 20;
const MAX_NEWER_FIELDS = 50;

const isBlank = (value: unknown) => value === undefined || value === '' || (Array.isArray(value) && value.length === 0);

/** Decodes an object strictly, as the API server does, and holds each of its parts to the rules of its type. */
class Validator implements Validation {
  readonly problems: Problem[] = [];
  readonly newer: string[] = [];

  constructor(
    private readonly target: Target,
    /** A patch gives only a part of each object, and has directives. */
    private readonly isPatch: boolean,
  ) {}

  #report(path: string, message: string | false | undefined): void {
    if (message && this.problems.length < MAX_PROBLEMS) this.problems.push({ path, message });
  }

  /** Returns the object without its nulls and unknown fields, which is what rules read. */
  object(given: Fields, place: Place): Fields {
    const schema = this.target.schemas.get(place.type);
    const rules = RULES.get(place.type);
    const faultsBefore = this.problems.length;
    const decoded: Record<string, unknown> = {};
    for (const [field, value] of Object.entries(given)) {
      if (this.problems.length >= MAX_PROBLEMS) break;
      // The API server ignores a status, and `kubectl get` prints one that may be of any version.
      if (value === undefined || (field === 'status' && schema?.has(field))) continue;
      if (this.isPatch && (value === null || this.#isDirective(field, value, place.path))) continue;
      const known = schema?.get(field);
      if (!known) this.#unknown(place, field, value);
      else if (value !== null) decoded[field] = this.#field(place, field, value, known, rules);
    }
    if (!this.isPatch && rules && this.problems.length === faultsBefore) this.#whole(decoded, place, rules);
    return decoded;
  }

  #isDirective(field: string, value: unknown, path: string): boolean {
    if (field === '$patch' && value !== 'replace' && value !== 'delete') {
      this.#report(childPath(path, field), 'should be replace or delete');
    }
    return isDirective(field);
  }

  #unknown(place: Place, field: string, value: unknown): void {
    const { schemas, version } = this.target;
    if (isRetired(place, field, version)) return;
    const fault = unknownFieldFault(place, field, value, schemas, version);
    // In `{ value: a,b }` the rest of an unquoted value becomes a key without a value.
    const path = value === null && fault === 'unknown field' ? childPath(place.path, '') : childPath(place.path, field);
    if (fault === undefined && value === null) return;
    if (fault === undefined && this.newer.length < MAX_NEWER_FIELDS) this.newer.push(path);
    else this.#report(path, fault ?? 'unknown field');
  }

  #field(place: Place, field: string, value: unknown, schema: FieldSchema, rules?: TypeRules): unknown {
    const path = childPath(place.path, field);
    const faultsBefore = this.problems.length;
    const decoded = this.#value(value, withQuantities(place.type, field, schema), path, place);
    const rule = rules?.fields?.[field];
    if (this.problems.length > faultsBefore) return decoded;
    if (this.isPatch && Array.isArray(value)) this.#mergeKeys(value, MERGE_KEYS.get(field), path);
    if (rule && Array.isArray(decoded)) decoded.forEach((item, index) => this.#apply(rule, item, `${path}[${index}]`));
    else if (rule && decoded !== '') this.#apply(rule, decoded, path);
    return decoded;
  }

  #mergeKeys(items: readonly unknown[], key: string | undefined, path: string): void {
    if (key === undefined) return;
    const index = items.findIndex((item) => isFields(item) && !isReplacement(item) && item[key] == null);
    if (index >= 0) this.#report(`${path}[${index}].${key}`, 'is required, since a patch finds the item by it');
  }

  #apply(rule: FieldRule, value: unknown, path: string): void {
    if (typeof rule === 'function') {
      rule(value as never, (key, message) => this.#report(key ? childPath(path, key) : path, message));
    } else if (!rule.includes(value as string)) {
      if (isNewerThanSchemas(this.target.version) && !meantBy(String(value), rule)) this.newer.push(path);
      else this.#report(path, `should be ${rule.length > 1 ? 'one of ' : ''}${rule.join(', ')}`);
    }
  }

  #whole(decoded: Fields, { path }: Place, { required = [], whole }: TypeRules): void {
    const missing = required.filter((field) => isBlank(decoded[field]));
    for (const field of missing) this.#report(childPath(path, field), 'is required');
    if (missing.length > 0) return;
    const report: Report = (part, message) => message && this.#report([path, part].filter(Boolean).join('.'), message);
    whole?.(decoded as never, report, this.target.version.minor ?? SCHEMA_MINOR);
  }

  #value(value: unknown, schema: FieldSchema, path: string, parent: Place): unknown {
    const { type } = schema;
    const [itemType, valueType] = [listItemType(type), mapValueType(type)];
    if (itemType) {
      if (!Array.isArray(value)) return this.#report(path, `should be a list, but is ${describeValue(value)}`);
      return value.map((item, index) => this.#item(item, { ...schema, type: itemType }, `${path}[${index}]`, parent));
    }
    if (!valueType && !this.target.schemas.has(type)) {
      this.#report(path, scalarFault(value, schema));
      return value;
    }
    if (!isFields(value)) return this.#report(path, `should be an object, but is ${describeValue(value)}`);
    if (!valueType) return this.object(value, { type, path, parent });
    const entries = Object.entries(value).filter(
      ([key, item]) => item !== undefined && !(this.isPatch && (item === null || this.#isDirective(key, item, path))),
    );
    return Object.fromEntries(
      entries.map(([key, item]) => [
        key,
        this.#item(item, { ...schema, type: valueType }, childPath(path, key), parent),
      ]),
    );
  }

  /** In a list or a map, Go reads null as the zero of the type. */
  #item(item: unknown, schema: FieldSchema, path: string, parent: Place): unknown {
    const zero = schema.type === 'string' ? '' : this.target.schemas.has(schema.type) ? {} : 0;
    return item === null && listItemType(schema.type) ? [] : this.#value(item ?? zero, schema, path, parent);
  }
}

/** What the API server would refuse in an object, whatever the cluster holds. A kind that is not known passes. */
export function validateObject(object: Fields, target: Target): Validation {
  const unserved = apiVersionProblem(object, target.version, (kind) => target.schemas.has(`V1${kind}`));
  if (unserved) return { problems: [unserved], newer: [] };
  const validator = new Validator(target, false);
  const type = typeOf(object);
  if (!type || !target.schemas.has(type)) return validator;
  const decoded = validator.object(object, { type, path: '' });
  const misnamed = validator.problems.length === 0 && nameProblem(decoded);
  if (misnamed) validator.problems.push(misnamed);
  if (type === 'V1Rollout' && validator.problems.length === 0)
    validator.problems.push(...strategyProblems(decoded).slice(0, MAX_PROBLEMS));
  return validator;
}

/** What it would refuse in a strategic merge patch of a workload, whatever the workload is like. */
export function validatePatch(kind: string, patch: Fields, target: Target): Validation {
  const validator = new Validator(target, true);
  validator.object(patch, { type: `V1${kind}`, path: '' });
  return validator;
}
