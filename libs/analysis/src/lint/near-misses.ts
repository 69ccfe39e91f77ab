// Without a cluster, a selector or a key that matches nothing in sight may be meant for something elsewhere. A slip is not.
import {
  HOSTNAME_LABEL,
  labelOf,
  meetsRequirement,
  ZONE_LABEL,
  type Labels,
  type LabelSelector,
} from '@bayplan/cluster';
import { editDistance } from '@bayplan/format';

const sorted = (text: string) => text.split('').sort().join('');

/** `db-1` and `db-2`, `api` and `api-v2`, or `cache-a` and `cache-b` are two things that are named alike. */
const stemOf = (name: string) => name.replace(/[-_.](?:[a-z]{1,2}|v?\d+)$/, '').replaceAll(/\d/g, '');

function isMisspelling(written: string, meant: string): boolean {
  if (written === meant) return false;
  const plain = (text: string) => text.toLowerCase().replaceAll(/[-_.]/g, '');
  if (plain(written) === plain(meant)) return true;
  if (stemOf(written) === stemOf(meant)) return false;
  const distance = editDistance(written, meant);
  // One letter tells many short words apart, as it does cart and card.
  return (distance <= 2 && sorted(written) === sorted(meant)) || (distance === 1 && meant.length >= 5);
}

/** Each of these names the application, and a chart that moves from one to another easily leaves a selector behind. */
const NAMING_KEYS = ['app', 'name', 'k8s-app', 'app.kubernetes.io/name'];

function isSlipOf(key: string, values: readonly string[], labels: Labels): boolean {
  const own = labelOf(labels, key);
  if (own !== undefined) return values.some((value) => isMisspelling(value, own));
  const isMeant = (other: string) =>
    isMisspelling(key, other) || [key, other].every((each) => NAMING_KEYS.includes(each));
  return Object.entries(labels).some(([other, value]) => values.includes(value) && isMeant(other));
}

/** Whether the selector would match these labels but for a slip. */
export function nearlySelects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  const unmet = [...equalities, ...matchExpressions].filter(
    (each) => !meetsRequirement(each, labelOf(labels, each.key)),
  );
  return (
    unmet.length > 0 &&
    unmet.every(({ key, operator, values = [] }) => operator === 'In' && isSlipOf(key, values, labels))
  );
}

const WELL_KNOWN_KEYS = [HOSTNAME_LABEL, ZONE_LABEL, 'topology.kubernetes.io/region'];

/** What people call a well-known label. A cluster's own keys, such as `topology.kubernetes.io/rack`, are not among them. */
const NICKNAMES: readonly (readonly [RegExp, string])[] = [
  [/^(?:kubernetes|k8s)\.io\/(?:host|node)(?:[-_]?name)?$/i, HOSTNAME_LABEL],
  [/^(?:topology\.)?(?:kubernetes|k8s)\.io\/(?:az|availability[-_]?zone)$/i, ZONE_LABEL],
];

/** The well-known label that a topology key gets wrong. Kubernetes keeps these prefixes to itself. */
export function keyMeantBy(key: string): string | undefined {
  if (WELL_KNOWN_KEYS.includes(key)) return undefined;
  const nicknamed = NICKNAMES.find(([pattern]) => pattern.test(key));
  if (nicknamed) return nicknamed[1];
  const name = /^(?:topology\.)?(?:kubernetes|k8s)\.io\/(.+)/.exec(key)?.[1];
  return WELL_KNOWN_KEYS.find(
    (known) => editDistance(key, known) <= 2 || (name !== undefined && known.endsWith(`/${name}`)),
  );
}
