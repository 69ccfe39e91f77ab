import type { Work } from '@bayplan/common';
import { workloadOrPodOf, type JudgedFinding } from '../findings';
import { FixSubject, type FixContext, type Success } from '../trials';
import { costsOf } from './costs';
import { moneyOnceSettled } from './money';
import { advice, lastingFirst, orElse, type Advice, type Proposal } from './proposal';
import { describeAdvice, describeProposal, type UndatedFix } from './wording';

/** A fix in words, and the trial behind it where there was one. */
export interface FoundFix {
  readonly fix: UndatedFix;
  readonly checked?: { readonly subject: FixSubject; readonly success: Success };
}

const found = (subject: FixSubject, proposal: Proposal): FoundFix => ({
  fix: describeProposal(subject, proposal),
  ...(proposal.type === 'checked' && { checked: { subject, success: proposal.success } }),
});

/** The fix as it is shown. Where there are prices, that takes more simulations. */
export function* withMoney({ fix, checked }: FoundFix): Work<UndatedFix> {
  const money = checked && (yield* moneyOnceSettled(checked.subject, checked.success));
  return money ? { ...fix, costs: costsOf(checked.subject, checked.success, money), money } : fix;
}

/** A rule's fixes for one of its findings, best first. The view must not change until the work is done. */
export type FixFinder = (finding: JudgedFinding, context: FixContext) => Work<FoundFix[]>;

/** Tries changes on the finding's workload or pod. `fallback` is the advice where none helps. */
export const tried = (propose: (subject: FixSubject) => Work<Proposal[]>, fallback?: Advice): FixFinder =>
  function* (finding, context) {
    const subject = new FixSubject(workloadOrPodOf(finding), context, finding);
    const proposals = orElse(yield* propose(subject), () => (fallback ? advice(fallback.title, fallback.why) : []));
    return lastingFirst(proposals).map((proposal) => found(subject, proposal));
  };

/** For a rule whose cure is nothing that can be simulated. */
export const advised = (given: Advice | ((subject: FixSubject) => Proposal[])): FixFinder =>
  function* (finding, context) {
    yield;
    if (typeof given !== 'function') return [{ fix: describeAdvice(given) }];
    const subject = new FixSubject(workloadOrPodOf(finding), context, finding);
    return given(subject).map((proposal) => found(subject, proposal));
  };
