import { isActive, isUpdating, referentOf, referrersOf, sameWorkload, type ControllerRecord } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { listed } from '@bayplan/format';
import { patchesWorkload, touchesContainers, type Change } from '../edits';
import type { FixSubject } from '../trials';
import { describeUnmodelled, ownerWarnings } from '../wording';

/** Where a new template goes, and whom else it reaches. */
export function templateWarnings(subject: FixSubject, controller: ControllerRecord, change: Change): string[] {
  const { view, workload, templateHome } = subject;
  if (sameContent(change.before.spec, change.after.spec)) return [];
  const referent = referentOf(view, controller);
  const runsPods = referent !== undefined && [...view.podsOf(referent)].some(isActive);
  const others = [...(runsPods ? [referent] : []), ...referrersOf(view, templateHome)]
    .filter((other) => !sameWorkload(other, workload))
    .map(({ kind, name }) => `the ${kind} ${name}`);
  const home = `the ${templateHome.kind} ${templateHome.name}`;
  return [
    controller.workloadRef &&
      (referent
        ? `The Rollout takes its pod template from ${home}, so the patch goes there.`
        : `The Rollout takes its pod template from ${home}, which was not read: make this change there.`),
    ...(referent ? ownerWarnings(referent) : []),
    others.length > 0 &&
      `The template is shared, so the pods of ${listed(others)} are replaced too. That is not simulated.`,
    templateHome.kind === 'Rollout' &&
      touchesContainers(change) &&
      'The YAML names only what changes in each container. As a merge patch of a Rollout, it would replace the whole list.',
  ].filter((warning) => typeof warning === 'string');
}

export const RESTARTS_UPDATE = 'An update is under way, and starts again from its beginning.';

/** What the simulated update of an Argo Rollout leaves out, and what else the change sets off. */
export function updateWarnings({ facts }: FixSubject, change: Change): string[] {
  const { controller } = facts;
  if (controller?.kind !== 'Rollout') return [];
  const { before, after } = change;
  const { aborted, invalid, step } = controller.progress ?? {};
  const isNew = !sameContent(before.spec, after.spec);
  const goesOn = isUpdating(controller) && (patchesWorkload(change) || facts.isStuckInRollout);
  const rolls = isNew || goesOn || !sameContent(before.strategy, after.strategy);
  return [
    invalid && rolls && "Argo Rollouts refuses this Rollout's spec, and does nothing until that is mended.",
    isNew &&
      aborted &&
      'Its last update was aborted. The template still has that revision, so this rolls it out again.',
    isNew && goesOn && RESTARTS_UPDATE,
    rolls && describeUnmodelled(controller, goesOn && !isNew ? step : 0),
  ].filter((warning) => typeof warning === 'string');
}
