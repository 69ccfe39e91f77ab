import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { scratch } from './support';
import { CHART, manualsOptions, objectionOfPromtool, render } from './support/chart';
import { needs } from './support/needs';

const access = { tokens: [{ name: 'prometheus', hash: `sha256:${'0'.repeat(64)}` }] };
const config = { publicUrl: 'https://bayplan.example', access };
const ingress = { enabled: true };
const httpRoute = { enabled: true, parentRefs: [{ name: 'public' }] };
const serviceMonitor = { enabled: true, tokenSecret: 'token' };
const networkPolicy = { enabled: true };
const behindProxy = (...addresses) => ({ ...config, access: { proxy: { addresses } } });

/** By kind and name, as in `Service/bayplan`. */
async function objectsOf(values) {
  const objects = parseAllDocuments(await render('bayplan', values)).map((document) => document.toJS());
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

needs('helm', 'promtool')("the chart's optional objects", () => {
  let all;
  beforeAll(async () => void (all = await objectsOf(manualsOptions(access))));

  it("are off by default, and the manual's values turn them on", async () => {
    const plain = await objectsOf({ config });
    expect(
      Object.keys(all)
        .filter((key) => !plain[key])
        .sort(),
    ).toEqual([
      'ConfigMap/bayplan-dashboard',
      'Ingress/bayplan',
      'NetworkPolicy/bayplan',
      'PrometheusRule/bayplan',
      'Service/bayplan-metrics',
      'ServiceMonitor/bayplan',
    ]);
  });

  it.each([
    ['https://bayplan.example', 'bayplan.example', '/'],
    ['http://Ops.Example:8443/tools/bayplan/', 'ops.example', '/tools/bayplan'],
  ])('route %s', async (publicUrl, host, path) => {
    const objects = await objectsOf({ config: { ...config, publicUrl }, ingress, httpRoute, service: { port: 80 } });
    expect(objects['Ingress/bayplan'].spec.rules).toMatchObject([{ host, http: { paths: [{ path }] } }]);
    expect(objects['HTTPRoute/bayplan'].spec).toMatchObject({
      hostnames: [host],
      rules: [{ matches: [{ path: { value: path } }], backendRefs: [{ name: 'bayplan', port: 80 }] }],
    });
  });

  it.each([
    ['without sign-in', { config: { publicUrl: config.publicUrl }, ingress }],
    ['from config.publicUrl', { config: { access }, ingress }],
    ['from config.publicUrl', { config: { access, publicUrl: '${URL}' }, httpRoute }],
    ['from config.publicUrl', { config: { access, publicUrl: 'https://192.0.2.1/' }, ingress }],
    [
      'must begin with https',
      { config: { access, publicUrl: 'http://a.example' }, ingress: { ...ingress, tlsSecret: 'a' } },
    ],
    ['set ingress.signsIn', { config: behindProxy('127.0.0.1', '10.4.0.0/24'), ingress }],
    ['set httpRoute.signsIn', { config: behindProxy('127.0.0.1/0'), httpRoute }],
    ['httpRoute.parentRefs', { config, httpRoute: { enabled: true } }],
    ["needs a viewer's token", { config, serviceMonitor: { enabled: true } }],
    ["needs a viewer's token", { config: behindProxy('::1'), serviceMonitor }],
    ['networkPolicy.from', { config, networkPolicy, ingress }],
    ['networkPolicy.metricsFrom', { config, networkPolicy, serviceMonitor }],
    ['Nothing would scrape', { config, prometheusRule: { enabled: true } }],
    ["'enable' not allowed", { config, networkPolicy: { enable: true } }],
  ])('are refused with "%s" (%#)', async (cause, values) => {
    await expect(render('bayplan', values)).rejects.toThrow(cause);
  });

  it.each([
    { config: { ...config, access: { oidc: { issuer: 'https://id.example' } } }, ingress },
    { config: behindProxy('127.0.0.1', '::1'), ingress },
    { config: behindProxy('10.4.0.0/24'), ingress: { ...ingress, signsIn: true } },
  ])('expose a Bayplan that has $config.access', async (values) => {
    expect(await objectsOf(values)).toHaveProperty(['Ingress/bayplan']);
  });

  it('limit where Bayplan connects only when asked to, and never keep it from DNS', async () => {
    expect(all['NetworkPolicy/bayplan'].spec.policyTypes).toEqual(['Ingress']);
    const rule = { ports: [{ port: 443 }] };
    const objects = await objectsOf({ config, networkPolicy: { ...networkPolicy, egress: [rule] } });
    const { policyTypes, egress, ingress: admitted } = objects['NetworkPolicy/bayplan'].spec;
    const dns = { ports: expect.arrayContaining(['UDP', 'TCP'].map((protocol) => ({ port: 53, protocol }))) };
    expect([policyTypes, egress, admitted]).toEqual([['Ingress', 'Egress'], [dns, rule], undefined]);
  });

  it("admit people to a sidecar's port, and scrape every pod at Bayplan's own", async () => {
    const objects = await objectsOf({ ...manualsOptions(access), service: { targetPort: 4180 } });
    expect(objects['NetworkPolicy/bayplan'].spec.ingress.map(({ ports }) => ports[0].port)).toEqual([4180, 'http']);
    const { selector, endpoints } = objects['ServiceMonitor/bayplan'].spec;
    const scraped = Object.values(objects).filter(
      ({ kind, metadata }) =>
        kind === 'Service' &&
        Object.entries(selector.matchLabels).every(([key, value]) => metadata.labels[key] === value),
    );
    expect(scraped).toMatchObject([
      { spec: { publishNotReadyAddresses: true, ports: [{ name: endpoints[0].port, targetPort: 'http' }] } },
    ]);
    expect(endpoints[0].authorization.credentials).toEqual({ name: 'bayplan-prometheus', key: 'token' });
  });

  it('give Grafana the dashboard as it is', () => {
    const { metadata, data } = all['ConfigMap/bayplan-dashboard'];
    const file = readFileSync(join(CHART, 'files/dashboard.json'), 'utf8');
    expect([metadata.labels.grafana_dashboard, data['bayplan.json']]).toEqual(['1', file]);
  });

  it('have the rules that the manual lists, and promtool accepts them', async () => {
    const { spec } = all['PrometheusRule/bayplan'];
    const listed = readFileSync('docs/operations.md', 'utf8').match(/(?<=^\| `)Bayplan\w+/gm);
    expect(spec.groups[0].rules.map(({ alert }) => alert)).toEqual(listed);
    expect(await objectionOfPromtool('check', spec)).toBe('');
  });

  it('raise one alert for each fault, and none for a standby, a restart or another Bayplan', async () => {
    const rules = join(scratch(), 'rules.yaml');
    writeFileSync(rules, JSON.stringify(all['PrometheusRule/bayplan'].spec));
    const [ON, OFF, CURRENT] = ['1+0x20', '0+0x20', '0+60x20'];
    const LIVE = 'bayplan_cluster_state{cluster="prod", state="live",';
    const COLLECTS = 'bayplan_history_collector{cluster="prod",';
    const RECORDED = 'bayplan_history_recorded_through_timestamp_seconds{cluster="prod",';
    const DROPPED = 'bayplan_history_overflows_total{cluster="prod",';
    const FAILING = 'bayplan_alert_receiver_failing{cluster="prod", receiver="ops",';
    const QUEUED = 'bayplan_alert_messages_queued{cluster="prod", receiver="ops",';
    const RELOADED = 'bayplan_config_last_reload_successful{';
    const well = { 'up{': ON, [LIVE]: ON, [COLLECTS]: ON, [RECORDED]: CURRENT, [DROPPED]: OFF, [RELOADED]: ON };
    const standby = { ...well, [COLLECTS]: OFF };
    const cases = [
      [[well, standby]],
      [[well, { 'up{': OFF }]],
      [[{ ...well, 'up{': '1+0x12 0+0x3', [LIVE]: '1+0x12 0+0x3' }]],
      [[{ ...well, [FAILING]: ON, [QUEUED]: OFF }]],
      [[], 'BayplanIsDown'],
      [[{ 'up{': OFF }], 'BayplanIsDown'],
      [[{ ...well, [LIVE]: OFF, [RECORDED]: OFF }], 'BayplanCannotSeeTheCluster'],
      [[{ ...standby, [LIVE]: OFF, [RECORDED]: OFF }], 'BayplanCannotSeeTheCluster'],
      [
        [
          { ...standby, [RECORDED]: OFF },
          { ...standby, [RECORDED]: OFF },
        ],
        'BayplanHasNoCollector',
      ],
      [[{ ...well, [RECORDED]: '0+60x10 600+0x9' }], 'BayplanIsNotRecording'],
      [[{ ...well, [RECORDED]: '_x21' }], 'BayplanIsNotRecording'],
      [
        [
          { ...well, [LIVE]: OFF, [RECORDED]: OFF },
          { ...standby, [RECORDED]: OFF },
        ],
        'BayplanIsNotRecording',
      ],
      [[{ ...well, [DROPPED]: '0+0x10 1+0x9' }], 'BayplanDroppedChanges'],
      [[{ ...well, [FAILING]: ON, [QUEUED]: ON }], 'BayplanCannotReachAReceiver'],
      [[well, { ...standby, [RELOADED]: OFF }], 'BayplanRefusedItsConfiguration'],
    ];
    const seriesOf = (pod, namespace, instance) =>
      Object.entries(pod).map(([start, values]) => ({
        series: `${start} job="bayplan-metrics", namespace="${namespace}", instance="${instance}"}`,
        values,
      }));
    const tests = cases.map(([pods, alert], index) => ({
      name: `${index}`,
      interval: '1m',
      input_series: [...pods.flatMap((pod, instance) => seriesOf(pod, 'ops', instance)), ...seriesOf(well, 'other', 0)],
      promql_expr_test: [
        {
          expr: 'count by (alertname, namespace, team) (ALERTS{alertstate="firing"})',
          eval_time: '16m',
          exp_samples: alert ? [{ labels: `{alertname="${alert}", namespace="ops", team="platform"}`, value: 1 }] : [],
        },
      ],
    }));
    expect(await objectionOfPromtool('test', { rule_files: [rules], evaluation_interval: '1m', tests })).toBe('');
  });
});
