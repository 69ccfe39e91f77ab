import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { simulate } from '@bayplan/analysis/simulation';
import { clusterInfo } from '@bayplan/cluster';
import { finish, UserError } from '@bayplan/common';
import { namespace, node, spread, viewOf, ZONE } from '@bayplan/cluster/testing';
import { loadSchemas } from '@bayplan/manifests';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { ManifestReader } from '@bayplan/sources/manifests';
import { lintedRequest, yamlOf } from '../libs/answers/test/linting';
import { changed, sample, samples } from '../libs/manifests/test/samples';
import { ControlPlane, Dice, scratch } from './support';
import { route } from './support/kube-routes';
import { needs } from './support/needs';

const STRICTLY = '?dryRun=All&fieldValidation=Strict';
const MUTANTS = Number(process.env['MUTANTS'] ?? 500);

const podPatch = (spec) => ({ spec: { template: { spec } } });
const mainPatch = (fields) => podPatch({ containers: [{ name: 'main', ...fields }] });

/** The path of every value in a document. */
const pathsIn = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];

const ODD_VALUES = [true, 0, -1, 7, 1.5, 70_000, '', '7', '150%', 'Never', 'Not Valid!', 'a'.repeat(64), [], {}];

/** One slip of the hand: a field left out, misspelt, indented wrongly, repeated or given an odd value. */
function mutated(document, dice) {
  const copy = structuredClone(document);
  const at = (path) => path.reduce((parent, key) => parent[key], copy);
  const path = dice.pick(pathsIn(copy).filter(([first, second]) => first === 'spec' || second === 'labels'));
  const [parent, key, value] = [at(path.slice(0, -1)), path.at(-1), at(path)];
  const slip = dice.pick(['drop', 'misspell', 'outdent', 'value', 'value', 'value']);
  if (slip === 'value') parent[key] = dice.pick(Array.isArray(parent) ? ODD_VALUES : [null, ...ODD_VALUES]);
  else if (Array.isArray(parent)) parent.splice(Number(key), 1, ...(slip === 'drop' ? [] : [value, value]));
  else {
    delete parent[key];
    const above = path.slice(0, -1).findLastIndex((_, depth) => !Array.isArray(at(path.slice(0, depth))));
    if (slip === 'misspell') parent[key.slice(0, -1)] = value;
    else if (slip === 'outdent') at(path.slice(0, Math.max(0, above)))[key] = value;
  }
  return { document: copy, slip: `${slip} ${path.join('.')} ${slip === 'value' ? JSON.stringify(parent[key]) : ''}` };
}

needs('kube-apiserver')('what-if refuses what the API server refuses', () => {
  let plane: ControlPlane;
  let view, schemas;
  beforeAll(async () => {
    plane = await ControlPlane.start();
    await plane.create(namespace('shop'));
    for (const object of samples('old').filter(({ metadata }) => metadata.name === 'old')) await plane.create(object);
    const { items } = await plane.snapshot();
    const nodes = ['a', 'b'].map((zone) => node(zone, { zone, labels: { 'kubernetes.io/os': 'linux' } }));
    view = viewOf(nodes, items);
    view.put(clusterInfo((await plane.request('GET', '/version')).gitVersion, []));
    schemas = await loadSchemas();
  });
  afterAll(() => plane?.stop());

  /** Each of these gives the refusal, or undefined. */
  function ours(step) {
    try {
      finish(simulate(view, [step], DEFAULT_SCHEDULER_CONFIG, schemas));
      return undefined;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return /^(The manifest has no workload|Too large)/.test(error.message) ? undefined : error.message;
    }
  }
  const theirs = (method, path, body) =>
    plane.request(method, path + STRICTLY, body).then(
      () => undefined,
      ({ message }) => message,
    );
  const applying = (object) => ours({ type: 'apply', objects: [object] });
  const creating = (object) => theirs('POST', route(object.kind, object.metadata.namespace), object);
  const patching = async (kind, patch) => ({
    ours: ours({ type: 'patch', workload: { namespace: 'shop', kind, name: 'old' }, patch }),
    theirs: await theirs('PATCH', route(kind, 'shop', 'old'), patch),
  });
  async function withKubectl(text) {
    const file = join(scratch(), 'manifest.yaml');
    writeFileSync(file, text);
    const { status, stderr } = await plane.shell(`kubectl apply --dry-run=server --validate=strict -f ${file}`);
    const objects = finish(new ManifestReader().objects(text));
    return { ours: ours({ type: 'apply', objects }), theirs: status === 0 ? undefined : stderr };
  }
  /** `path` is what our refusal must name; without it, both must take the document. */
  const agreement = (path) => ({
    ours: path && expect.stringContaining(path),
    theirs: path && expect.any(String),
  });

  it('leaves lint no change to see in the manifests that it has stored', async () => {
    const files = [{ name: 'old.yaml', text: yamlOf(samples('old')) }];
    expect(await lintedRequest({ files }, { view })).toMatchObject({
      findings: [],
      objects: { judged: 11, changed: 0 },
    });
  });

  it.each([
    ...samples('new').map(({ kind }) => [kind, {}]),
    ['Deployment', { 'MAIN.resources': { request: { cpu: 1 } } }, 'containers[0].resources.request: unknown field'],
    ['Deployment', { 'spec.nodeSelector': { a: 'b' } }, 'spec.nodeSelector: unknown field; it belongs under spec.tem'],
    ['Deployment', { 'spec.selector.matchLabels.app': 'other' }, 'spec.selector: does not match'],
    ['Deployment', { 'spec.selector': {} }, 'spec.selector'],
    ['Deployment', { 'metadata.namespace': 'shpo' }, 'metadata.namespace: there is no namespace "shpo"'],
    ['ConfigMap', { 'metadata.namespace': 'shpo' }, 'metadata.namespace'],
    ['Deployment', { 'metadata.name': 'Web' }, 'metadata.name'],
    ['Deployment', { 'metadata.name': 'a.b' }],
    ['Job', { 'metadata.name': undefined, 'metadata.generateName': 'migrate-' }],
    ['StatefulSet', { 'metadata.name': 'a.b' }, 'metadata.name'],
    ['CronJob', { 'metadata.name': 'a'.repeat(53) }, 'metadata.name'],
    ['Deployment', { 'MAIN.resources.requests.cpu': '1001m' }, 'requests.cpu: 1001m is more than the limit, 1'],
    ['Deployment', { 'MAIN.resources.requests.memory': '128MB' }, 'requests.memory: should be a quantity'],
    ['Deployment', { 'MAIN.resources.limits': { 'nvidia.com/gpu': 1 } }],
    ['Deployment', { 'MAIN.resources.requests': { 'nvidia.com/gpu': 1 } }, 'limits.nvidia.com/gpu: is required'],
    ['Deployment', { 'POD.resources': { requests: { cpu: '50m' } } }, 'spec.resources.requests.cpu'],
    ['Deployment', { 'POD.resources': { requests: { cpu: '2' }, limits: { memory: '1Gi' } } }],
    ['Deployment', { 'POD.restartPolicy': 'Never' }, 'restartPolicy: should be Always'],
    ['Deployment', { 'POD.hostNetwork': true, 'MAIN.ports.0.hostPort': 80 }, 'hostPort'],
    ['Deployment', { 'POD.topologySpreadConstraints.0.whenUnsatisfiable': 'ScheduleAnyway' }, 'minDomains'],
    ['Deployment', { 'POD.topologySpreadConstraints.0.matchLabelKeys': ['pod-template-hash'] }],
    ['Deployment', { 'spec.strategy.type': 'Recreate' }, 'spec.strategy.rollingUpdate'],
    ['Deployment', { 'spec.strategy.rollingUpdate.maxUnavailable': '0%' }, 'maxUnavailable'],
    ['DaemonSet', { 'spec.replicas': 2 }, 'spec.replicas: unknown field'],
    ['DaemonSet', { 'spec.strategy': { type: 'OnDelete' } }, 'spec.strategy: unknown field'],
    ['StatefulSet', { 'MAIN.volumeMounts.0.name': 'data', 'spec.serviceName': undefined }],
    ['PodDisruptionBudget', { 'spec.maxUnavailable': 1 }, 'spec.maxUnavailable'],
    ['PriorityClass', { value: 1_000_000_001 }, 'value: should be at most'],
    ['PriorityClass', { 'metadata.name': 'system-own' }, 'metadata.name'],
    ['PriorityClass', { preemptionPolicy: 'Always' }, 'preemptionPolicy'],
    ['Pod', { 'spec.priorityClassName': 'old' }],
    ['Pod', { 'spec.priorityClassName': 'odl' }, 'spec.priorityClassName: there is no PriorityClass "odl"'],
    ['Deployment', { 'POD.priorityClassName': 'odl' }],
    ['ConfigMap', { 'data.port': 80 }, 'data.port: should be text'],
    ['Secret', { 'data.key': 'not base64' }, 'data.key: should be base64'],
  ])('a new %s with %j', async (kind, changes, path?) => {
    const object = changed(sample(kind, 'new'), changes);
    expect({ ours: applying(object), theirs: await creating(object) }).toEqual(agreement(path));
  });

  it.each([
    ['Deployment', { 'spec.selector.matchLabels.v': '2', 'spec.template.metadata.labels.v': '2' }, 'spec.selector'],
    ['Deployment', { 'spec.template.metadata.labels.v': '2' }],
    ['Deployment', { apiVersion: 'extensions/v1beta1' }, 'removed from extensions/v1beta1 in Kubernetes 1.16'],
    ['Deployment', { apiVersion: 'v1' }, 'apiVersion: there is no Deployment in this version; use apps/v1'],
    ['Deployment', { apiVersion: undefined }, 'apiVersion: is required'],
    ['Deployment', { kind: 'Deploymnet' }, 'kind: there is no such kind; the nearest is Deployment'],
    ['PodDisruptionBudget', { apiVersion: 'policy/v1beta1' }, 'in Kubernetes 1.25; use policy/v1'],
    ['StatefulSet', { 'spec.podManagementPolicy': 'OrderedReady' }, 'spec.podManagementPolicy: cannot be changed'],
    ['StatefulSet', { 'spec.volumeClaimTemplates.0.metadata.name': 'other' }, 'spec.volumeClaimTemplates'],
    ['Job', { 'MAIN.image': 'app:2' }, 'containers[0].image: cannot be changed'],
    ['PriorityClass', { value: 5 }, 'value: cannot be changed'],
    ['PriorityClass', { globalDefault: true }],
    ['Pod', { 'spec.containers.0.image': 'app:2' }],
    ['Pod', { 'spec.containers.0.resources.requests.cpu': '200m' }, 'containers[0].resources: cannot be changed'],
    ['PersistentVolumeClaim', { 'spec.accessModes': ['ReadWriteMany'] }, 'spec.accessModes: cannot be changed'],
  ])('kubectl apply of the existing %s with %j', async (kind, changes, path?) => {
    expect(await withKubectl(JSON.stringify(changed(sample(kind, 'old'), changes)))).toEqual(agreement(path));
  });

  it.each([
    ['labels: { version: 1.10 }', '', 'metadata.labels.version: should be text'],
    ['labels: { beta: yes }', '', 'metadata.labels.beta: should be text'],
    ['labels: { a: "1.10", a: b, day: 2026-01-31, hash: 1234e567, y1: 1_a }', ''],
    ['annotations:', 'hostPID: no, volumes: [{ name: a, secret: { secretName: a, defaultMode: 0644 } }]'],
    ['labels: &l { a: b }', 'nodeSelector: { <<: *l, c: d }, overhead: null'],
  ])('YAML with %s %s', async (metadata, spec, path?) => {
    const containers = '[{ name: a, image: a, resources: { requests: { cpu: .5, memory: 1e9 } } }]';
    const text = `apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  ${metadata}\nspec: { containers: ${containers}, ${spec} }`;
    expect(await withKubectl(text)).toEqual(agreement(path));
  });

  it('takes back what kubectl get prints, and finds that nothing moves', async () => {
    const { stdout } = await plane.shell('kubectl get ns,all,pdb,pvc -n shop -o yaml --show-managed-fields');
    expect(await withKubectl(stdout)).toEqual(agreement(undefined));
    const objects = finish(new ManifestReader().objects(stdout));
    expect(objects.length).toBeGreaterThan(10);
    expect(finish(simulate(view, [{ type: 'apply', objects }], DEFAULT_SCHEDULER_CONFIG, schemas)).pods).toEqual([]);
  });

  it.each([
    ['Deployment', mainPatch({ resources: { request: { cpu: '1' } } }), 'resources.request: unknown field'],
    ['Deployment', mainPatch({ resources: { requests: { cpu: '2' } } }), 'requests.cpu: 2 is more than the limit'],
    ['Deployment', mainPatch({ resources: { limits: null, requests: { cpu: '2' } } })],
    ['Deployment', mainPatch({ env: [{ name: 'HUSH', $patch: 'delete' }], readinessProbe: { periodSeconds: 9 } })],
    ['Deployment', mainPatch({ env: [{ name: 'PORT', value: 80 }] }), 'env[0].value: should be text'],
    ['Deployment', podPatch({ containers: [{ name: 'mian', args: [] }] }), 'containers[0].image: is required'],
    ['Deployment', podPatch({ containers: [{ image: 'app:2' }] }), 'containers[0].name: is required'],
    ['Deployment', podPatch({ '$setElementOrder/containers': [{ name: 'main' }], nodeSelector: { $patch: 'delete' } })],
    ['Deployment', podPatch({ topologySpreadConstraints: [{ topologyKey: ZONE, maxSkew: 2 }] })],
    ['Deployment', podPatch({ topologySpreadConstraints: [{ topologyKey: 'rack', maxSkew: 2 }] }), 'whenUnsatisfiable'],
    ['Deployment', podPatch({ topologySpreadConstraints: [spread('old', ZONE, 'ScheduleAnyway')] }), 'minDomains'],
    ['Deployment', podPatch({ topologySpreadConstraints: [{ $patch: 'replace' }, spread('old', 'rack')] })],
    ['Deployment', podPatch({ tolerations: [{ key: 'a', operator: 'Exists', value: 'b' }] }), 'tolerations[0].value'],
    ['Deployment', { spec: { template: { metadata: { labels: { app: 'other' } } } } }, 'spec.selector'],
    [
      'Deployment',
      { spec: { selector: { matchLabels: { v: '2' } }, template: { metadata: { labels: { v: '2' } } } } },
      'spec.selector: cannot be changed',
    ],
    ['Deployment', { spec: { strategy: { type: 'Recreate' } } }, 'spec.strategy.rollingUpdate'],
    ['Deployment', { spec: { strategy: { type: 'Recreate', rollingUpdate: null } } }],
    ['Deployment', { spec: { strategy: { type: 'Recreate', $retainKeys: ['type'] } } }],
    ['Deployment', { spec: { strategy: { rollingUpdate: { maxUnavailable: 0 } } } }, 'maxUnavailable'],
    ['Deployment', { replicas: 3 }, 'replicas: unknown field; it belongs under spec'],
    ['Deployment', { metadata: { name: 'other' } }, 'metadata.name'],
    ['DaemonSet', { spec: { updateStrategy: { rollingUpdate: { maxUnavailable: 1 } } } }, 'rollingUpdate'],
    ['StatefulSet', { spec: { serviceName: 'other' } }, 'spec.serviceName'],
    ['StatefulSet', { spec: { podManagementPolicy: 'OrderedReady' } }, 'spec.podManagementPolicy'],
    ['StatefulSet', { spec: { replicas: 3, updateStrategy: { rollingUpdate: { partition: 0 } } } }],
    ['Job', { spec: { parallelism: 3 } }],
    ['Job', mainPatch({ args: ['again'] }), 'spec.template: cannot be changed'],
    ['CronJob', { spec: { jobTemplate: mainPatch({ image: 'app:2' }) } }],
    ['CronJob', mainPatch({ image: 'app:2' }), 'spec.template: unknown field; it belongs under spec.jobTemplate.spec'],
  ])('a patch of the %s: %j', async (kind, patch, path?) => {
    expect(await patching(kind, patch)).toEqual(agreement(path));
  });

  describe('with a seeded slip', () => {
    async function disagreements(judge) {
      const dice = new Dice(Number(process.env['SEED'] ?? 1));
      const found = [];
      let refused = 0;
      for (let count = 0; count < MUTANTS; count++) {
        const { slip, ...verdicts } = await judge(dice);
        refused += Number(verdicts.theirs !== undefined);
        if (!verdicts.ours !== !verdicts.theirs) found.push(`${slip}: ${verdicts.ours ?? verdicts.theirs.slice(90)}`);
      }
      expect(refused / MUTANTS).toBeGreaterThan(0.4);
      expect(refused / MUTANTS).toBeLessThan(0.9);
      return found;
    }

    it('in a manifest', async () => {
      const objects = samples('new').filter(({ spec }) => spec);
      const judge = async (dice) => {
        const { document, slip } = mutated(dice.pick(objects), dice);
        return { slip: `${document.kind} ${slip}`, ours: applying(document), theirs: await creating(document) };
      };
      expect(await disagreements(judge)).toEqual([]);
    });

    // Of the rest of a workload too little is kept to merge a patch with.
    it('in a patch of what placement depends on', async () => {
      const { spec } = sample('Deployment', 'old');
      const { containers, affinity, tolerations, nodeSelector, topologySpreadConstraints } = spec.template.spec;
      const rules = { affinity, tolerations, nodeSelector, topologySpreadConstraints };
      const own = [{ name: 'main', image: 'app:2', resources: containers[0].resources }];
      const patch = { spec: { ...spec, template: { ...spec.template, spec: { containers: own, ...rules } } } };
      const judge = async (dice) => {
        const { document, slip } = mutated(patch, dice);
        return { slip, ...(await patching('Deployment', document)) };
      };
      expect(await disagreements(judge)).toEqual([]);
    });
  });
});
