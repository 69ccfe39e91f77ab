// Holds each object to what the API server asks of it, and keeps only what is to be judged further.
import { findDescriptor, isFields, normalise, objectKey, type Fields } from '@bayplan/cluster';
import { UserError, type Work } from '@bayplan/common';
import { counted, listed } from '@bayplan/format';
import {
  isConfiguration,
  isCustomResource,
  isJudged,
  isNamespaced,
  isWorkload,
  judgedFieldsOf,
  lifecycleOf,
  nameOf,
  SCHEMA_MINOR,
  validateObject,
  type Problem,
  type Target,
} from '@bayplan/manifests';
import { optOutsOf, withoutDetails, type Severity } from '../findings';
import { requireModestSize } from '../simulation';
import { INVALID_MANIFEST, findingOn, type LintFinding, type Linted } from './finding';

const MAX_OBJECTS = 20_000;
const MAX_SHOWN_LENGTH = 253;
/** The last release that served the beta versions which charts fall back on. */
const LAST_WITH_BETAS = { minor: 24 };

export interface Manifests {
  /** `isFromChart` says that Helm rendered it. */
  readonly objects: readonly { readonly object: Fields; readonly isFromChart?: boolean }[];
  /** For the objects that name none. */
  readonly namespace?: string | undefined;
}

/** An object that placement depends on, without its other fields. */
export interface Candidate {
  readonly index: number;
  readonly fields: Fields;
  /** Required fields that it lacks. An object that was saved from the cluster may, and then changes nothing. */
  readonly omissions?: readonly Problem[];
}

export interface Identity {
  readonly kind: string;
  /** Empty where the kind has no namespaces. */
  readonly namespace: string;
  readonly name: string;
}

const textOf = (value: unknown) => (typeof value === 'string' ? value.slice(0, MAX_SHOWN_LENGTH) : '');

const metadataOf = ({ metadata }: Fields): Fields => (isFields(metadata) ? metadata : {});

/** For an object that may be faulty in any way. */
export function identityOf(object: Fields, fallback = 'default'): Identity {
  const { name, generateName, namespace } = metadataOf(object);
  const hasNamespace = isNamespaced(object) || isWorkload(object);
  return {
    kind: textOf(object['kind']),
    namespace: textOf(namespace) || (hasNamespace ? fallback : ''),
    name: nameOf({ name: textOf(name), generateName: textOf(generateName) }) ?? '',
  };
}

const describe = (identity: Identity) => `the ${identity.kind} ${objectKey(identity)}`.trim();

export function refusalOf(
  object: Fields,
  index: number,
  identity: Identity,
  problems: readonly Problem[],
  { severity = 'critical', lead }: { severity?: Severity; lead?: string } = {},
): LintFinding[] {
  const { annotations } = metadataOf(object);
  const ignored = isFields(annotations) ? (annotations as Record<string, string>) : undefined;
  if (optOutsOf([{ annotations: ignored }])(INVALID_MANIFEST)) return [];
  const refuser = identity.kind === 'Rollout' ? 'Argo Rollouts' : 'The API server';
  const subject = isWorkload(object) ? {} : { namespace: identity.namespace || null, workload: null };
  return problems.map(({ path, message }) => {
    const finding = findingOn(
      identity,
      INVALID_MANIFEST,
      severity,
      `${lead ?? `${refuser} would refuse it.`} ${path}: ${message}.`,
    );
    return { ...withoutDetails(finding), ...subject, id: `${finding.id}:${path}`, site: { index, field: path } };
  });
}

const FALLBACK =
  'The chart may have chosen this version only because it was rendered without a cluster, which --api-versions mends.';

function oddityOf(fields: Fields): Problem[] {
  const metadata = { ...metadataOf(fields), name: identityOf(fields).name };
  const result = normalise(String(fields['kind']), { ...fields, metadata });
  return result.outcome === 'odd' ? [{ path: 'spec', message: result.problem }] : [];
}

const isOmission = ({ message }: Problem) => message.startsWith('is required');

/** Other linters check the kinds that placement does not depend on, but a misspelt kind would hide a workload. */
const isMisspeltKind = ({ path, message }: Problem) => path === 'kind' && message.includes('nearest');

const groupOf = (object: Fields) => textOf(object['apiVersion']).split('/')[0] ?? '';

/** OpenKruise's Rollout must not read as if it were Argo's. */
function shownKindOf(object: Fields): string {
  const kind = textOf(object['kind']);
  return findDescriptor(kind) ? `${kind}.${groupOf(object)}` : kind;
}

/** Kubernetes' own groups hold such things as routes and certificates. */
const mayMakePods = (object: Fields) =>
  (isCustomResource(object) && !groupOf(object).endsWith('.k8s.io')) ||
  (isFields(object['spec']) && 'template' in object['spec']);

interface Screened {
  readonly findings: readonly LintFinding[];
  /** Fields that only a newer cluster may know. */
  readonly newer?: readonly string[];
  /** Required fields that it lacks, and that placement does not depend on. */
  readonly lacking?: readonly string[];
  readonly candidate?: Candidate | undefined;
}

function screenOne(
  { object, isFromChart }: Manifests['objects'][0],
  index: number,
  identity: Identity,
  target: Target,
): Screened {
  requireModestSize(describe(identity), object);
  const refused = (problems: readonly Problem[]) => ({
    findings: refusalOf(object, index, identity, problems),
  });
  // Of a Service, only the selector counts.
  const whole = identity.kind === 'Service' ? (judgedFieldsOf(object) ?? object) : object;
  const { problems, newer } = validateObject(whole, target);
  if (!isJudged(object)) return refused(problems.filter(isMisspeltKind));
  const isFallback =
    isFromChart &&
    problems[0]?.path === 'apiVersion' &&
    validateObject(object, { ...target, version: LAST_WITH_BETAS }).problems.length === 0;
  if (!isFallback && !problems.every(isOmission)) return refused(problems);
  const fields = judgedFieldsOf(object);
  if (!fields) return refused([]);
  const omissions = validateObject(fields, target).problems;
  const oddities = oddityOf(fields);
  if (oddities.length > 0 || !omissions.every(isOmission))
    return refused(problems.length > 0 ? problems : [...omissions, ...oddities]);
  const beside = omissions.length === 0 && !isFallback ? problems.map(({ path }) => path) : [];
  return {
    findings: isFallback ? refusalOf(object, index, identity, problems, { severity: 'info', lead: FALLBACK }) : [],
    newer,
    lacking: beside,
    candidate: lifecycleOf(fields) === 'not-installed' ? undefined : { index, fields, omissions },
  };
}

const lacksStrategy = ({ kind, spec }: Fields) => kind === 'Rollout' && isFields(spec) && spec['strategy'] == null;

interface Screening extends Linted {
  readonly candidates: Candidate[];
  /** How many objects are invalid, and so no candidates. */
  readonly refused: number;
}

/** It needs nothing of a cluster but its version, so that whole objects never have to leave the caller. */
export function* screen({ objects, namespace }: Manifests, target: Target): Work<Screening> {
  if (objects.length > MAX_OBJECTS)
    throw new UserError(`Too large to judge: more than ${counted(MAX_OBJECTS, 'object')}.`);
  const [findings, notes, unjudged] = [[] as LintFinding[], [] as string[], new Set<string>()];
  const candidates = new Map<string, Candidate>();
  const [twice, incomplete] = [new Set<string>(), [] as string[]];
  let refused = 0;
  for (const [index, given] of objects.entries()) {
    yield;
    const { object } = given;
    const identity = identityOf(object, namespace);
    if (isConfiguration(object) || identity.kind === 'CustomResourceDefinition') continue;
    if (!isJudged(object) && mayMakePods(object)) unjudged.add(shownKindOf(object));
    if (!isJudged(object) && isCustomResource(object)) continue;
    const { candidate, newer = [], lacking = [], findings: own } = screenOne(given, index, identity, target);
    findings.push(...own);
    incomplete.push(...lacking.map((path) => `${path} in ${describe(identity)}`));
    if (newer.length > 0) {
      notes.push(
        `In ${describe(identity)}, Kubernetes 1.${SCHEMA_MINOR} does not know ${listed(newer)}. A newer cluster may, so that is not checked.`,
      );
    }
    if (!candidate && own.length > 0) refused++;
    if (!candidate) continue;
    if (lacksStrategy(candidate.fields))
      notes.push(`Argo Rollouts does nothing with ${describe(identity)} until it has a strategy, canary or blueGreen.`);
    const key = metadataOf(candidate.fields)['name'] ? describe(identityOf(candidate.fields, namespace)) : `${index}`;
    if (candidates.has(key)) twice.add(key);
    candidates.set(key, candidate);
  }
  if (incomplete.length > 0)
    notes.push(
      `Missing, and required by the API server although placement does not depend on it: ${listed(incomplete)}.`,
    );
  if (twice.size > 0)
    notes.push(`Given more than once: ${listed([...twice])}. The last counts, as it does for kubectl apply.`);
  if (unjudged.size > 0)
    notes.push(`Objects of kind ${listed([...unjudged].sort(), 10)} are not judged, nor any pods that they lead to.`);
  return { findings, notes, candidates: [...candidates.values()], refused };
}
