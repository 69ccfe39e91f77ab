// Edits that keep replicas further apart.
import type { SpreadConstraint } from '@bayplan/cluster';
import { domainNoun } from '../../findings/phrases';
import type { Case } from '../case';
import { mapConstraints, PREFERRED, REQUIRED, specEdit, type Edit } from '../draft';
import { supports } from '../features';
import { countsOwnPods, ownSelector, perRevision } from './own-pods';

const domains = (topologyKey: string) => `${domainNoun(topologyKey)}s`;

export const tightenSkew = (subject: Case, key: string): Edit =>
  specEdit(`lower maxSkew over ${domains(key)} to 1`, (spec) =>
    mapConstraints(spec, (rule) =>
      rule.topologyKey === key && countsOwnPods(subject, rule) ? { ...rule, maxSkew: 1 } : rule,
    ),
  );

export const addSoftAntiAffinity = (subject: Case, topologyKey: string): Edit =>
  specEdit(`add a soft anti-affinity between the replicas, by ${domainNoun(topologyKey)}`, (spec) => {
    const rules = spec.affinity?.podAntiAffinity;
    const preferred = rules?.[PREFERRED] ?? [];
    const terms = [...(rules?.[REQUIRED] ?? []), ...preferred.map(({ podAffinityTerm }) => podAffinityTerm)];
    if (terms.some((term) => term.topologyKey === topologyKey && countsOwnPods(subject, term))) return spec;
    const podAffinityTerm = perRevision(subject, { topologyKey, labelSelector: ownSelector(subject) }, 'anti-affinity');
    const podAntiAffinity = { ...rules, [PREFERRED]: [...preferred, { weight: 100, podAffinityTerm }] };
    return { ...spec, affinity: { ...spec.affinity, podAntiAffinity } };
  });

/** Adds the constraint, or raises the workload's own on that key to it. It never softens one. */
export const spreadOver = (subject: Case, topologyKey: string, strength: 'soft' | 'hard'): Edit =>
  specEdit(`spread the replicas over ${domains(topologyKey)} with a ${strength} constraint`, (spec) => {
    const constraints = spec.topologySpreadConstraints ?? [];
    const own = constraints.filter((rule) => rule.topologyKey === topologyKey && countsOwnPods(subject, rule));
    const old = own.find(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule') ?? own[0];
    const isHard = strength === 'hard' || old?.whenUnsatisfiable === 'DoNotSchedule';
    // Otherwise a tainted or lost node counts as an empty domain, and keeps pods Pending beside free room.
    const honours = strength === 'hard' && supports(subject.view, 'nodeTaintsPolicy');
    const wanted: SpreadConstraint = {
      topologyKey,
      labelSelector: ownSelector(subject),
      ...old,
      maxSkew: 1,
      whenUnsatisfiable: isHard ? 'DoNotSchedule' : 'ScheduleAnyway',
      nodeTaintsPolicy: old?.nodeTaintsPolicy ?? (honours ? 'Honor' : undefined),
    };
    const rule = perRevision(subject, wanted, 'spread');
    return {
      ...spec,
      topologySpreadConstraints: old ? constraints.with(constraints.indexOf(old), rule) : [...constraints, rule],
    };
  });

/** Terms are alternatives, so each must get the requirement. */
export const avoidNodes = (title: string, key: string, value: string, cost: string): Edit =>
  specEdit(
    title,
    (spec) => {
      const { nodeAffinity } = spec.affinity ?? {};
      const nodeSelectorTerms = (nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [{}]).map((term) => ({
        ...term,
        matchExpressions: [...(term.matchExpressions ?? []), { key, operator: 'NotIn', values: [value] }],
      }));
      return {
        ...spec,
        affinity: { ...spec.affinity, nodeAffinity: { ...nodeAffinity, [REQUIRED]: { nodeSelectorTerms } } },
      };
    },
    cost,
  );
