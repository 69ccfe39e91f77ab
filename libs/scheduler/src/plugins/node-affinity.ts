import {
  labelOf,
  matchesNodeSelector,
  matchesNodeTerm,
  selectsNode,
  type NodeRecord,
  type PodSpec,
} from '@bayplan/cluster';
import { memoise, sumOf } from '@bayplan/common';
import type { Cycle } from '../framework/cycle';
import type { Column } from '../framework/node-table';
import { rejectAll, type FilterPlugin, type ScorePlugin } from '../framework/plugin';
import { percent, rangeOf } from '../framework/scores';
import type { Refusal } from '../framework/refusal';

const MISMATCH = "node(s) didn't match Pod's node affinity/selector";
const ENFORCED = "node(s) didn't match scheduler-enforced node affinity";
const [ONLY_MISMATCH, ONLY_ENFORCED] = [[MISMATCH], [ENFORCED]];

const requiredOf = (spec: PodSpec) => spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;

const rulesKey = memoise((spec: PodSpec) => `selected ${JSON.stringify([spec.nodeSelector, requiredOf(spec)])}`);

/** 1 for the nodes that the pod's `nodeSelector` and required node affinity admit. Undefined where it has neither. */
export const selectedNodes = ({ spec, table }: Cycle): Column | undefined =>
  (spec.nodeSelector ?? requiredOf(spec)) && table.column(rulesKey(spec), (node) => Number(selectsNode(spec, node)));

/** Where every term names its nodes, as a DaemonSet's do, the scheduler looks at no others. */
export function pinnedNames(spec: PodSpec): ReadonlySet<string> | undefined {
  const names = new Set<string>();
  const terms = requiredOf(spec)?.nodeSelectorTerms ?? [];
  for (const { matchFields = [] } of terms) {
    const [first, ...rest] = matchFields.filter(({ key, operator }) => key === 'metadata.name' && operator === 'In');
    if (!first) return undefined;
    for (const name of first.values ?? []) if (rest.every(({ values }) => values?.includes(name))) names.add(name);
  }
  return terms.length > 0 ? names : undefined;
}

function ownRefusals(spec: PodSpec, node: NodeRecord): Refusal[] {
  const refusals = Object.entries(spec.nodeSelector ?? {}).flatMap(([key, wanted]): Refusal[] => {
    const actual = labelOf(node.labels, key);
    return actual === wanted ? [] : [{ kind: 'node-selector', key, wanted, actual, reason: MISMATCH }];
  });
  const required = requiredOf(spec);
  if (!required || matchesNodeSelector(required, node)) return refusals;
  return [...refusals, { kind: 'node-affinity', terms: required.nodeSelectorTerms, enforced: false, reason: MISMATCH }];
}

export const NodeAffinity: FilterPlugin & ScorePlugin = {
  prepareFilter(cycle) {
    const { spec, table, profile } = cycle;
    const required = requiredOf(spec);
    const added = profile.addedAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
    if (!required && !spec.nodeSelector && !added) return undefined;
    if (required && pinnedNames(spec)?.size === 0) {
      const terms = required.nodeSelectorTerms;
      return rejectAll({ kind: 'node-affinity', terms, enforced: false, reason: 'pod affinity terms conflict' });
    }
    const selected = selectedNodes(cycle);
    return {
      admits: (row) => selected?.at(row) !== 0 && matchesNodeSelector(added, table.node(row)),
      reasons: (row) => (matchesNodeSelector(added, table.node(row)) ? ONLY_MISMATCH : ONLY_ENFORCED),
      refusals(row) {
        const own = ownRefusals(spec, table.node(row));
        if (!added || matchesNodeSelector(added, table.node(row))) return own;
        return [{ kind: 'node-affinity', terms: added.nodeSelectorTerms, enforced: true, reason: ENFORCED }, ...own];
      },
    };
  },

  score({ spec, table, profile }, feasible) {
    const preferences = [profile.addedAffinity, spec.affinity?.nodeAffinity].flatMap(
      (affinity) => affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [],
    );
    if (preferences.length === 0) return undefined;
    const weightOn = table.column(`preferred ${JSON.stringify(preferences)}`, (node) =>
      sumOf(preferences, ({ weight, preference }) => (matchesNodeTerm(preference, node) ? weight : 0)),
    );
    const weights = feasible.map((row) => weightOn.at(row));
    const { max } = rangeOf(weights);
    return max > 0 ? weights.map((weight) => percent(weight, max)) : weights;
  },
};
