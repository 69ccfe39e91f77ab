// A custom resource takes no strategic merge patch, and `kubectl rollout` does not know it.
import type { Container, Fields, PodSpec, ResourceList } from '@bayplan/cluster';
import type { Change } from './change';
import { changedAmounts, patchOf } from './patch';

/** With its group, since OpenKruise has a kind of the same name. */
export const ARGO_ROLLOUTS = 'rollouts.argoproj.io';

type Operation = { readonly op: 'test' | 'add' | 'remove'; readonly path: string; readonly value?: unknown };

const LISTS = ['containers', 'initContainers'] as const;

const pointer = (...parts: readonly (string | number)[]) =>
  parts.map((part) => `/${String(part).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

const isEmpty = (amounts: ResourceList) => Object.keys(amounts).length === 0;

/** A record fills in requests from limits, so only a request that differs from its limit is known to be written. */
function operationsOnAmounts(path: string, old: Container, { requests, limits }: Container): Operation[] {
  const isWritten = {
    requests: Object.entries(old.requests).some(([resource, amount]) => old.limits[resource] !== amount),
    limits: !isEmpty(old.limits),
  };
  return Object.entries({ requests, limits }).flatMap(([field, amounts]): Operation[] => {
    const list = field as keyof typeof isWritten;
    const changed = changedAmounts(old[list], amounts);
    if (!changed) return [];
    if (!isWritten[list]) return [{ op: 'add', path: path + pointer(list), value: changedAmounts({}, amounts) }];
    return Object.entries(changed).map(([key, value]) => ({ op: 'add', path: path + pointer(list, key), value }));
  });
}

/** Undefined where too little is kept to say where the change goes: a port's place in its list, or a device's claim. */
function operationsOnContainer(path: string, spec: PodSpec, old: Container, container: Container) {
  if (old.hostPorts?.length !== container.hostPorts?.length) return undefined;
  const amounts = operationsOnAmounts(`${path}/resources`, old, container);
  if (amounts.length === 0) return [];
  const isBare = isEmpty(old.requests);
  if (isBare && spec.resourceClaims) return undefined;
  const isSameContainer: Operation = { op: 'test', path: `${path}/name`, value: old.name };
  const parent: Operation[] = isBare ? [{ op: 'add', path: `${path}/resources`, value: {} }] : [];
  return [isSameContainer, ...parent, ...amounts];
}

/** A JSON patch (RFC 6902). It is one call, so that Argo makes one revision of it. */
function operationsOf({ before, after }: Change, merge: Fields): Operation[] | undefined {
  const inContainers = LISTS.flatMap((list) =>
    (after.spec[list] ?? []).map((container, index) => {
      const path = pointer('spec', 'template', 'spec', list, index);
      return operationsOnContainer(path, before.spec, before.spec[list]?.[index] ?? container, container);
    }),
  );
  if (!inContainers.every((operations) => operations !== undefined) || 'resources' in merge) return undefined;
  const whole = Object.keys(merge).map((field): Operation => {
    const [path, value] = [pointer('spec', 'template', 'spec', field), after.spec[field as keyof PodSpec]];
    return value === undefined ? { op: 'remove', path } : { op: 'add', path, value };
  });
  return [...inContainers.flat(), ...whole];
}

/** A change to containers must come without one to the strategy or the replicas. */
export function patchOfRollout(change: Change): { type: 'merge' | 'json'; body: unknown } | undefined {
  const { type, body, podSpec = {} } = patchOf('Rollout', change);
  if (type === 'merge') return { type, body };
  const others = Object.entries(podSpec).filter(([field, part]) => part !== undefined && !/containers$/i.test(field));
  const operations = operationsOf(change, Object.fromEntries(others));
  return operations && { type: 'json', body: operations };
}
