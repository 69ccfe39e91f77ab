import type { Work } from '@bayplan/common';
import {
  changeOf,
  changesHardRules,
  changesRules,
  isPatch,
  isSameChange,
  isValid,
  patchesWorkload,
  type Change,
  type Edit,
} from '../edits';
import { afterwardsOf } from './afterwards';
import { durabilityOf } from './durability';
import { FixSubject } from './subject';
import { flawsIn, isUndone, tryChange, type Success, type Trial } from './trial';

/** Edits to make together. */
export type Candidate = readonly Edit[];

/** The second takes more pods down at once, so it comes last. */
export const IN_PLACE: Candidate = [{ type: 'replace-in-place' }, { type: 'replace-in-place', allowsForPending: true }];

export interface Search {
  readonly best?: Success;
  /** The first that worked, where an autoscaler would undo it and `best` holds. People would think of it first. */
  readonly undone?: Success;
  readonly isCutShort: boolean;
}

const isWanted = ({ context: { only } }: FixSubject, change: Change) =>
  only === undefined || isPatch(change) === (only === 'patches');

/** Without those that change nothing, or that the API server would refuse. */
export const changesFrom = (subject: FixSubject, candidates: readonly Candidate[]): Change[] =>
  candidates
    .map((edits) => changeOf(subject, edits))
    .filter((change) => change.edits.length > 0 && isValid(change.after) && isWanted(subject, change));

function* withDurability(subject: FixSubject, success: Success): Work<Success> {
  const { change, worst, durability } = success;
  if (durability || !changesRules(change) || !subject.facts.placement.hasSpread) return success;
  return { ...success, durability: yield* durabilityOf(subject, change, worst) };
}

export function* withAfterwards(subject: FixSubject, success: Success): Work<Success> {
  return { ...success, afterwards: yield* afterwardsOf(subject, success.change, success.worst) };
}

/** The first that mends the finding and brings no other, or else the one that comes closest. */
export function* search(subject: FixSubject, changes: readonly Change[]): Work<Search> {
  const queue = [...changes];
  const tried: Change[] = [];
  let [best, first]: [Success?, Success?] = [];
  function* result(isCutShort: boolean): Work<Search> {
    const undone = first && best && isUndone(first) && !isUndone(best) ? first : undefined;
    return { best: best && (yield* withDurability(subject, best)), undone, isCutShort };
  }
  for (let change = queue.shift(); change; change = queue.shift()) {
    const next = change;
    if (tried.some((other) => isSameChange(other, next))) continue;
    if (subject.isSpent) return yield* result(true);
    tried.push(change);
    const toBeat: number = best ? flawsIn(best) : Infinity;
    const trial: Trial = yield* tryChange(subject, change, { toBeat });
    if (trial.outcome === 'works') {
      // People choose a hard rule because it holds, so there a drain takes part in the choice.
      const tested: Success = changesHardRules(change) ? yield* withDurability(subject, trial) : trial;
      const found: Success = flawsIn(tested) < toBeat ? yield* withAfterwards(subject, tested) : tested;
      first ??= found;
      if (flawsIn(found) < toBeat) best = found;
    }
    if (best && flawsIn(best) === 0) break;
    // Old pods may be what holds the room or the domain that the new ones need. Giving up the surge is a last resort.
    const blocks = trial.outcome === 'works' ? trial.next === 'hangs' : trial.outcome === 'hangs';
    if (!blocks || !patchesWorkload(change)) continue;
    const others = change.edits.filter(({ type }) => type !== 'replace-in-place');
    queue.push(...IN_PLACE.map((edit) => changeOf(subject, [...others, edit])));
  }
  return yield* result(false);
}
