import { controllerOf, isImagined, type ClusterView } from '@bayplan/cluster';
import { withoutDetails, workloadOrPodOf, type Finding, type Fix } from '../findings';
import { RESTARTS_UPDATE } from '../fixes/argo-warnings';
import { withDetails, type DetailContext } from '../rules';
import { ownerWarnings } from '../wording';
import type { Brought } from './against-cluster';
import { stateAtBinding } from './at-binding';

/**
 * A fix belongs in the repository here. Nothing has been deployed that a command could mend, or that Helm could
 * revert, and the update that a fix would restart is only the simulated one.
 */
function forRepository(fixes: readonly Fix[], view: ClusterView, finding: Finding): Fix[] {
  const controller = controllerOf(view, workloadOrPodOf(finding));
  const untrue = [RESTARTS_UPDATE, ...(controller ? ownerWarnings(controller) : [])];
  return fixes
    .filter(({ action }) => action !== 'delete-pod')
    .map((fix) => ({
      ...fix,
      command: fix.yaml ? null : fix.command,
      warnings: fix.warnings.filter((warning) => !untrue.includes(warning)),
    }));
}

/** Such as `shop/web-next12~new3`, which the simulator makes of the name of the pod's owner. */
const INVENTED_NAME = /\b([a-z0-9-]+\/[a-z0-9.-]+?)(?:-next\d+)?~new\d*/g;

const inWords = (text: string) => text.replaceAll(INVENTED_NAME, 'a new pod of $1');

/** Without the names that the simulator invents for new pods. */
function withRealPods<F extends Finding>(finding: F, view: ClusterView): F {
  const isReal = (name: string) => {
    const pod = view.get('Pod', finding.namespace ?? '', name);
    return pod !== undefined && !isImagined(pod);
  };
  const causes = finding.causes.map(({ message, nodes, ...cause }) => ({
    ...cause,
    message: inWords(message),
    ...(nodes && {
      nodes: { ...nodes, rows: nodes.rows.map((row) => ({ ...row, detail: row.detail && inWords(row.detail) })) },
    }),
  }));
  const evidence = { ...finding.evidence, pods: finding.evidence.pods?.filter(isReal) };
  return { ...finding, summary: inWords(finding.summary), message: inWords(finding.message), causes, evidence };
}

/** With causes and fixes, as they are in the cluster that the release would leave, if it `isAffordable`. */
export async function describeBrought(
  { finding, view, events = [], survival, isFinal }: Brought,
  context: DetailContext,
  isAffordable: boolean,
): Promise<Finding> {
  if (isFinal || !isAffordable) return withRealPods(withoutDetails(finding), view);
  const detailed = await withDetails(finding, {
    ...context,
    view,
    survival,
    past: undefined,
    stateAtBinding: (pod) => stateAtBinding(view, events, pod),
  });
  return withRealPods({ ...detailed, fixes: forRepository(detailed.fixes, view, detailed) }, view);
}
