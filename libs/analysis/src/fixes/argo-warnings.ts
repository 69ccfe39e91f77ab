import { isActive, referentOf, referrersOf, sameWorkload, type ControllerRecord } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';
import { listed } from '@bayplan/format';
import { touchesContainers, type Change } from '../edits';
import type { FixSubject } from '../trials';
import { describeUnmodelled, ownerWarnings } from '../wording';

/** Where a new template goes, whom else it reaches, and what an Argo Rollout's update waits for. */
export function argoWarnings(subject: FixSubject, controller: ControllerRecord, change: Change): string[] {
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
    describeUnmodelled(controller),
  ].filter((warning) => typeof warning === 'string');
}
