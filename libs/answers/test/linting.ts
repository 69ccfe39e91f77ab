import { stringify } from 'yaml';
import { DEFAULT_RULE_SETTINGS } from '@bayplan/analysis/findings';
import { RULES } from '@bayplan/analysis/rules';
import { checkSurvival } from '@bayplan/analysis/survival';
import {
  container,
  controller,
  deployed,
  hardAntiAffinity,
  HOST,
  namespace,
  node,
  spread,
  term,
  viewOf,
  ZONE,
} from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { lintFiles } from '../src/lint';

export const yamlOf = (...objects) =>
  objects
    .flat(Infinity)
    .map((object) => stringify(object, { aliasDuplicateObjects: false }))
    .join('---\n');

/** `manifests` is text or objects. Without a `cluster`, which is objects, they are judged alone. */
export function linted(manifests, { cluster, objectives, severity = {}, namespace: fallback } = {}) {
  const text = typeof manifests === 'string' ? manifests : yamlOf(manifests);
  return lintedRequest({ files: [{ name: 'app.yaml', text }], namespace: fallback }, { cluster, objectives, severity });
}

export function lintedRequest(request, { cluster, view = cluster && viewOf(cluster), objectives, severity = {} } = {}) {
  const settings = { ...DEFAULT_RULE_SETTINGS, severity };
  const survival = objectives && finish(checkSurvival({ view, settings, rules: RULES }, objectives, []));
  return lintFiles(request, { view, settings, survival, at: 0, run: async (work) => finish(work) });
}

/** Each finding as "severity rule subject". */
export const told = async (manifests, options?) =>
  (await linted(manifests, options)).findings.map(
    ({ severity, rule, workload, location }) => `${severity} ${rule} ${(workload ?? location.object).name}`,
  );

/** Those that fail the gate, without their severity. */
export const failing = async (manifests, options?) =>
  (await told(manifests, options)).flatMap((line) => (line.startsWith('info') ? [] : line.replace(/^\w+ /, '')));

export const web = (replicas, podSpec?, rest?) => controller('Deployment', 'web', { replicas, podSpec, ...rest });

/** "a1 b1" makes nodes in the zones a and b. */
export const zoned = (names, options?) => names.split(' ').map((name) => node(name, { zone: name[0], ...options }));

export const PER_REVISION = { matchLabelKeys: ['pod-template-hash'] };
export const APART = {
  topologySpreadConstraints: [HOST, ZONE].map((key) => spread('web', key, 'ScheduleAnyway', PER_REVISION)),
};

export const autoscaler = (minReplicas, maxReplicas = 10, name = 'web') => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { namespace: 'shop', name },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, minReplicas, maxReplicas },
});

const THREE = [namespace('shop'), zoned('a1 b1 c1')];
export const ON_EACH = ['a1', 'b1', 'c1'];
export const ALONE = { affinity: hardAntiAffinity(term('web')) };
export const NEW_IMAGE = {
  containers: [container({ cpu: '100m', memory: '128Mi' }, { image: 'registry.example/app:2' })],
};
export const running = (nodes, podSpec?, rest?) => deployed('web', nodes, { podSpec, ...rest });
export const against = (...objects) => ({ cluster: [THREE, objects] });
