import { ClusterState, hasAutoscaledPools, sameWorkload, type ClusterView } from '@bayplan/cluster';
import { announce, EVERY_NAMESPACE, type NamespaceSet } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { serverVersionOf, type Schemas } from '@bayplan/manifests';
import { optOutsOf, workloadOrPodOf, worstFirst, type RuleContext } from '../findings';
import { affordableDetails, RULES, type DetailContext } from '../rules';
import { admit, type Admitted } from './admit';
import { broughtBy } from './against-cluster';
import { judgeAlone } from './alone';
import { budgetsAtMinimum } from './budgets-at-minimum';
import { describeBrought } from './details';
import type { LintFinding, Linted } from './finding';
import { notesOnIdleBudgets } from './idle-budgets';
import { notesOnUnknownClasses } from './unknown-classes';
import { stopsPods } from './outcome';
import { screen, type Manifests } from './screen';
import { siteOf } from './sites';

export interface LintContext
  extends
    Pick<RuleContext, 'settings' | 'scheduler' | 'survival'>,
    Pick<DetailContext, 'at' | 'run' | 'kubectlTarget'> {
  /** Without it, the manifests are judged alone. It must not change meanwhile. */
  readonly view?: ClusterView | undefined;
  readonly schemas: Schemas;
  readonly visible?: NamespaceSet;
}

export interface Tally {
  /** The objects that placement depends on. */
  readonly judged: number;
  /** Those of them that are new to the cluster, or differ from what it has. */
  readonly changed: number;
}

async function judgeAgainstCluster(admitted: Admitted, context: DetailContext, notes: Set<string>) {
  const brought = await context.run(broughtBy(admitted, context, notes));
  const findings: LintFinding[] = [];
  for (const [done, held] of brought.sort((a, b) => worstFirst(a.finding, b.finding)).entries()) {
    await context.run(announce({ doing: 'Checking fixes', done, total: brought.length, unit: 'findings' }));
    const { namespace, rule, evidence } = held.finding;
    const budgets = evidence.budgets?.map((name) => held.view.get('PodDisruptionBudget', namespace ?? '', name));
    if (optOutsOf(budgets ?? [])(rule)) continue;
    const finding = await describeBrought(held, context, findings.length < affordableDetails(context.view));
    findings.push({ ...finding, site: siteOf(finding, admitted.entries) });
  }
  return findings;
}

/** A budget's rule needs pods that run. Without this, it would be told only once the pods had been mended. */
async function budgetsOfStopped(admitted: Admitted, found: readonly LintFinding[], context: DetailContext) {
  const hasNoPods = ({ workload }: LintFinding) => workload !== null && admitted.before.podsOf(workload).size === 0;
  const stopped = found.filter((finding) => hasNoPods(finding) && stopsPods(finding)).map(workloadOrPodOf);
  if (stopped.length === 0) return [];
  const alone = await context.run(judgeAlone(admitted, context, formatTime(context.at), new Set()));
  return alone.filter(
    (finding) =>
      finding.rule === 'budget-blocks-drain' &&
      stopped.some((workload) => finding.workload && sameWorkload(workload, finding.workload)) &&
      !found.some(({ id }) => id === finding.id),
  );
}

/** The findings that the manifests bring, worst first. Throws a UserError for manifests beyond the limits. */
export async function lint(manifests: Manifests, given: LintContext): Promise<Linted & Tally> {
  const { view = new ClusterState(), schemas, run, at, visible = EVERY_NAMESPACE } = given;
  const context = { ...given, view, rules: RULES };
  const screened = await run(screen(manifests, { schemas, version: serverVersionOf(view) }));
  const notes = new Set(screened.notes);
  const admitted = await run(
    admit(view, screened.candidates, { namespace: manifests.namespace, schemas, notes, visible }),
  );
  for (const note of notesOnIdleBudgets(admitted, given.view !== undefined)) notes.add(note);
  const hasNodes = view.count('Node') > 0 || hasAutoscaledPools(view);
  if (given.view && !hasNodes) notes.add('The cluster has no nodes, so where pods would go is not checked.');
  const found = hasNodes
    ? await judgeAgainstCluster(admitted, context, notes)
    : await run(judgeAlone(admitted, context, formatTime(at), notes));
  if (hasNodes) {
    found.push(...(await budgetsOfStopped(admitted, found, context)));
    const told = new Set(found.map(({ id }) => id));
    found.push(...budgetsAtMinimum(admitted, context.settings, formatTime(at)).filter(({ id }) => !told.has(id)));
    for (const note of notesOnUnknownClasses(admitted)) notes.add(note);
  }
  const changed = admitted.entries.filter(({ change }) => change).map(({ index }) => index);
  return {
    findings: [...screened.findings, ...admitted.refusals, ...found].sort(worstFirst),
    notes: [...notes],
    judged: screened.candidates.length + screened.refused,
    changed: new Set([...changed, ...admitted.refusals.map(({ site }) => site.index)]).size + screened.refused,
  };
}
