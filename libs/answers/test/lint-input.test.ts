import { describe, expect, it } from 'vitest';
import { argoRollout, budget, container, controller, deployed, namespace, needs } from '@bayplan/cluster/testing';
import { lintRemotely } from '../src/lint';
import { linted, lintedRequest, told, web, yamlOf, zoned } from './linting';

const WEB = `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: app }]
`;
const BUDGET = `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  minAvailable: 2
`;
const CHART = `---
# Source: shop/templates/empty.yaml
---
# Source: shop/templates/web.yaml
${WEB}---

---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: { name: web }
spec: { summary: "{{ $labels.pod }} is down" }
---
# Source: shop/templates/budget.yaml
# A comment of the template's own
${BUDGET}`;
const asItem = (text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`;
const OBJECTS = [web(2), budget('web', { minAvailable: 2 })];

describe('forms of input', () => {
  it.each([
    ["Helm's output", CHART],
    ['CRLF and a byte order mark', `\ufeff${CHART.replaceAll('\n', '\r\n')}`],
    ["Helm's report of a pull", `Pulled: registry.example/shop:1\nDigest: sha256:0\n${CHART}`],
    ['a List', `apiVersion: v1\nkind: List\nitems:\n${asItem(WEB)}${asItem(BUDGET)}`],
    ['a List in JSON', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: OBJECTS }, null, 2)],
    ['a JSON array', JSON.stringify(OBJECTS, null, 2)],
    ['JSON documents', OBJECTS.map((object) => JSON.stringify(object, null, 2)).join('\n---\n')],
    ['a stream of JSON', OBJECTS.map((object) => JSON.stringify(object, null, 2)).join('\n')],
    ['markers for the ends of documents', `${WEB}...\n--- # next\n${BUDGET}...\n`],
  ])('finds the line to change in %s', async (_, text) => {
    const { findings } = await linted(text);
    const line = text.split('\n').findIndex((each) => each.includes('minAvailable')) + 1;
    expect(findings).toMatchObject([{ rule: 'budget-blocks-drain', location: { line, field: 'spec.minAvailable' } }]);
  });

  it('names the template, and the kinds that it does not judge', async () => {
    const { findings, notes, objects } = await linted(CHART, { namespace: 'shop' });
    expect(findings[0]).toMatchObject({ namespace: 'shop', location: { template: 'shop/templates/budget.yaml' } });
    expect(notes).toEqual([expect.stringContaining('PrometheusRule')]);
    expect(objects).toEqual({ read: 3, judged: 2, changed: 2 });
  });

  it('takes the last of two objects of one name', async () => {
    expect(await told([OBJECTS, budget('web', { minAvailable: 1 })])).toEqual([]);
  });

  it.each([
    ['nothing', '\n', 'app.yaml is empty'],
    ['only comments', '---\n# Source: a.yaml\n---\n', 'no Kubernetes object'],
    ['a template with a block', `{{- if .Values.enabled }}\n${WEB}{{- end }}\n`, 'line 1: this is a template'],
    ['a template with a value', WEB.replace('2', '{{ .Values.replicas }}'), 'line 5: this is a template'],
    ['a template with a quoted image', WEB.replace('image: app', 'image: "{{ .Values.image }}"'), 'line 10: this is a'],
    ["a chart's values", 'replicas: 2\n', 'line 1: this is not a Kubernetes object'],
    ['a space from a web page', WEB.replace('kind: ', 'kind:\u00a0'), 'Line 2 has a non-breaking space'],
    ['broken YAML', `${WEB}---\nkind: [\n`, /app\.yaml, line 1[23]/],
  ])('refuses %s with the cause', async (_, text, cause) => {
    await expect(linted(text)).rejects.toThrow(cause);
  });
});

describe('faulty objects', () => {
  it('are told at their field, beside the findings of the rest', async () => {
    const { findings } = await linted(`${WEB.replace('replicas', 'replica')}---\n${BUDGET.replace('2', '100%')}`);
    expect(findings).toMatchObject([
      { rule: 'invalid-manifest', message: expect.stringContaining('nearest is replicas'), location: { line: 5 } },
      { rule: 'budget-blocks-drain' },
    ]);
  });

  it.each(['Deploymnet', 'deployment', 'Ｄｅｐｌｏｙｍｅｎｔ'])(
    'include the kind %s, which would hide a workload',
    async (kind) => {
      expect(await told(WEB.replace('Deployment', kind))).toEqual(['critical invalid-manifest web']);
    },
  );

  it('are named where their group is not known and they have a pod template', async () => {
    const { notes } = await linted(WEB.replace('apps/v1', 'apps.k8s.io/v1'));
    expect(notes).toEqual([expect.stringContaining('kind Deployment.apps.k8s.io are not judged')]);
  });

  it('are left to other linters where placement does not depend on them', async () => {
    const ingress = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'a' }, spec: { rule: 1 } };
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' }, spec: { selector: { app: 'web' } } };
    expect(await told([web(2), ingress, service])).toEqual([]);
  });

  it('are only noted for lacking a field that placement does not depend on', async () => {
    const { findings, notes } = await linted(WEB.replace('image: app', 'image: app, env: [{ value: a }]'));
    expect(findings).toEqual([]);
    expect(notes).toEqual([expect.stringContaining('env[0].name in the Deployment default/web')]);
  });

  it('may lack what a saved cluster lacks, as long as they change nothing', async () => {
    const saved = (replicas) =>
      controller('StatefulSet', 'db', { replicas, volumeClaimTemplates: [{ metadata: { name: 'data' } }] });
    const cluster = [zoned('a1'), saved(1)];
    expect(await told([saved(1)], { cluster })).toEqual([]);
    expect(await told([saved(2)], { cluster })).toEqual(['critical invalid-manifest db']);
  });
});

describe('asking a server', () => {
  const secretive = {
    containers: [container({ cpu: '64' }, { env: [{ name: 'A', value: 'hush' }], args: ['--hush'] })],
    volumes: [{ name: 'key', secret: { secretName: 'hush' } }],
  };
  const analysis = { templates: [{ templateName: 'hush' }], args: [{ name: 'token', value: 'hush' }] };
  const text = `# hush\n${yamlOf(
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'hush' }, stringData: { key: 'hush' } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'hush' }, data: { key: 'hush' } },
    { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'hush' }, spec: { key: 'hush' } },
    web(2, secretive, { metadata: { annotations: { note: 'hush' } } }),
    argoRollout('api', { podSpec: needs('64'), strategy: { canary: { steps: [{ setWeight: 20 }, { analysis }] } } }),
    controller('Deployment', 'typo', { replica: 1, podSpec: secretive }),
    budget('db', { maxUnavailable: 0 }),
  )}`;
  const request = { files: [{ name: 'hush.yaml', text }] };
  const cluster = [namespace('shop'), zoned('a1 b1'), deployed('db', ['a1', 'b1'])];

  it('gives the same answer, and sends only what placement depends on', async () => {
    const sent = [];
    const remote = await lintRemotely(
      request,
      undefined,
      (body) => (sent.push(body), lintedRequest(body, { cluster })),
    );
    const local = await lintedRequest(request, { cluster });
    expect(local.findings.map(({ rule }) => rule).sort()).toEqual([
      'budget-blocks-drain',
      'invalid-manifest',
      'unschedulable',
      'unschedulable',
    ]);
    expect(remote).toEqual(local);
    expect(sent).toHaveLength(1);
    expect(JSON.stringify(sent)).not.toContain('hush');
  });
});
