import { ZONE } from '@bayplan/cluster/testing';
import { Dice } from '../../test/support/dice';
import { asStored, bound, now, running } from './objects';
import { keyOf, type Store, type WatchEvent } from './store';

/** Replacements under way at once, so that a pod's steps are a few hundred changes apart. */
const AT_ONCE = 400;

/** A new pod's name ends in the time at which it was made, so that whoever hears of it can tell how late that is. */
const stamped = (name: string) => `${name}-at${Date.now().toString(36)}`;

/** The age in milliseconds of the first pod whose creation this JSON reports, as a watch or as Bayplan's feed. */
export function ageOfFirstCreation(text: string): number | undefined {
  const [, stamp] = /"type":"(?:added|ADDED)".*?-at(\w{8})"/.exec(text) ?? [];
  return stamp ? Date.now() - parseInt(stamp, 36) : undefined;
}

/**
 * Endless churn: pods of Deployments, picked at random, are each replaced in five changes. The new pod takes the room
 * that an earlier one of its size left in its zone, so pods move about and no node is overfilled for long.
 */
export function* replacements(store: Store, onBound: (pod: string) => void): Generator<WatchEvent> {
  const dice = new Dice(7);
  const idle = [...store.all('Pod')]
    .filter(([key, text]) => text.includes('"Running"') && !/^(kube-system\/|shop\/(cart|checkout)-)/.test(key))
    .map(([key]) => key);
  const zones = new Map(
    [...store.all('Node').keys()].map((key) => [key.slice(1), store.get('Node', key).metadata.labels[ZONE]]),
  );
  const vacated = new Map<string, string>();
  let serial = 0;

  function* replacement(): Generator<WatchEvent> {
    const index = dice.int(0, idle.length - 1);
    const old = store.get('Pod', idle[index]);
    idle[index] = idle.at(-1);
    idle.pop();
    const { nodeName, ...spec } = old.spec;
    const slot = JSON.stringify([zones.get(nodeName), spec.containers[0].resources]);
    const target = vacated.get(slot) ?? nodeName;
    vacated.set(slot, nodeName);

    const leaving = { ...old, metadata: { ...old.metadata, deletionTimestamp: now() } };
    yield ['MODIFIED', leaving];
    const name = stamped(`${old.metadata.ownerReferences[0].name}-${(serial++).toString(36)}`);
    const created = asStored(
      { ...old, metadata: { ...old.metadata, name }, spec, status: { phase: 'Pending' } },
      now(),
    );
    yield ['ADDED', created];
    const placed = bound(created, target);
    yield ['MODIFIED', placed];
    onBound(keyOf(placed));
    yield ['MODIFIED', running(placed)];
    yield ['DELETED', leaving];
    idle.push(keyOf(created));
  }

  const underWay = Array.from({ length: Math.min(AT_ONCE, Math.ceil(idle.length / 2)) }, replacement);
  for (;;) {
    const index = dice.int(0, underWay.length - 1);
    const step = underWay[index].next();
    if (step.done) underWay[index] = replacement();
    else yield step.value;
  }
}
