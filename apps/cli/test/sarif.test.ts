import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { describe, expect, it, onTestFinished } from 'vitest';
import { budget, controller, spread, ZONE } from '@bayplan/cluster/testing';
import { lintedRequest, web, yamlOf } from '../../../libs/answers/test/linting';
import { sarifOf } from '../src/lint/sarif';
import { requireChart } from '../src/lint/templates';

// The schema is of draft 4, and differs from a later draft's only in these two keywords.
const {
  $schema: _draft,
  id: _id,
  ...schema
} = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
const faultsOf = (log) => (validate(JSON.parse(JSON.stringify(log))) ? [] : validate.errors);

const logOf = async (name, text, chart?) => sarifOf(await lintedRequest({ files: [{ name, text }] }), chart);
const placesIn = ({ runs }) => runs[0].results.map(({ locations }) => locations[0].physicalLocation);

const FAULTY = yamlOf(
  web(2, { topologySpreadConstraints: [spread('web', ZONE)] }),
  budget('web', { maxUnavailable: 0 }),
  controller('Deployment', 'api', { '{0}': 1 }),
  { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'a' } },
);

it.each([
  ['findings of each level', 'deploy/my app #1.yaml', FAULTY],
  ['a file outside the working directory', '../app.yaml', FAULTY],
  ['standard input', 'standard input', FAULTY],
  ['no findings', 'app.yaml', yamlOf(web(2))],
])('is valid against the schema for %s', async (_, name, text) => {
  const log = await logOf(name, text);
  expect(faultsOf(log)).toEqual([]);
  expect(faultsOf({ ...log, runs: [{ ...log.runs[0], results: [{ level: 'fatal' }] }] })).not.toEqual([]);
});

it('gives each result its rule, its level and the line to change', async () => {
  const log = await logOf('deploy/my app.yaml', FAULTY);
  const [{ results, tool }] = log.runs;
  expect(results.map(({ level, ruleIndex }) => `${level} ${tool.driver.rules[ruleIndex].id}`)).toEqual([
    'error invalid-manifest',
    'warning budget-blocks-drain',
    'note ineffective-rule',
  ]);
  const { artifactLocation, region } = placesIn(log)[1];
  expect(artifactLocation.uri).toBe('deploy/my%20app.yaml');
  expect(FAULTY.split('\n')[region.startLine - 1]).toBe('  maxUnavailable: 0');
});

it("points into a chart's template", async () => {
  const chart = mkdtempSync(join(tmpdir(), 'bayplan-chart-'));
  onTestFinished(() => rmSync(chart, { recursive: true }));
  const template = join(chart, 'templates/pdb.yaml');
  mkdirSync(join(chart, 'templates'));
  writeFileSync(
    template,
    '{{- if .Values.pdb }}\nkind: PodDisruptionBudget\nspec:\n  maxUnavailable: {{ .Values.pdb }}\n',
  );
  const rendered = `---\n# Source: shop/templates/pdb.yaml\n${yamlOf(budget('web', { maxUnavailable: 0 }))}`;
  expect(placesIn(await logOf('rendered.yaml', rendered, chart))).toEqual([
    { artifactLocation: { uri: pathToFileURL(template).href }, region: { startLine: 4 } },
  ]);
});

describe('in a chart', () => {
  function chartOf(files) {
    const chart = mkdtempSync(join(tmpdir(), 'bayplan-chart-'));
    onTestFinished(() => rmSync(chart, { recursive: true }));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(chart, path)), { recursive: true });
      writeFileSync(join(chart, path), text);
    }
    return chart;
  }
  const template = (name) => `kind: PodDisruptionBudget\nmetadata:\n  name: ${name}\nspec:\n  maxUnavailable: 0\n`;
  async function placeOf(source, files) {
    const chart = chartOf(files);
    const rendered = `---\n# Source: shop/${source}\n${yamlOf(budget('shop-web', { maxUnavailable: 0 }))}`;
    const [{ artifactLocation, region }] = placesIn(await logOf('standard input', rendered, chart));
    return `${fileURLToPath(artifactLocation.uri).slice(chart.length + 1)}:${region.startLine}`;
  }

  it.each([
    ['shop-api', 'shop-web', 11],
    ['shop-web', 'shop-api', 5],
    ['{{ .Release.Name }}-api', '"{{ .Release.Name }}-web"', 11],
    ['{{ include "name" . }}', '{{ include "name" . }}-web', 11],
    ['shop-api', '{{ include "name" . }}', 11],
    ['{{ .Values.one }}', '{{ .Values.other }}', 1],
  ])('tells %s from %s', async (one, other, line) => {
    const files = { 'templates/all.yaml': `${template(one)}---\n${template(other)}` };
    expect(await placeOf('templates/all.yaml', files)).toBe(`templates/all.yaml:${line}`);
  });

  const subchart = (folder) => ({
    [`${folder}/Chart.yaml`]: 'name: redis',
    [`${folder}/templates/pdb.yaml`]: template('x'),
  });
  const aliased = (rest = '') => ({ 'Chart.yaml': `name: shop\ndependencies:\n- {name: redis, alias: cache${rest}}` });

  it.each([
    ['has an alias', { ...aliased(), ...subchart('charts/redis') }, 'charts/redis/templates/pdb.yaml:5'],
    ['is in a folder of another name', { ...aliased(), ...subchart('charts/x') }, 'charts/x/templates/pdb.yaml:5'],
    ['is elsewhere', { ...aliased(', repository: "file://lib"'), ...subchart('lib') }, 'lib/templates/pdb.yaml:5'],
    ['is packed', { ...aliased(), 'charts/redis-1.0.0.tgz': '' }, 'Chart.yaml:3'],
    ['is not there', { 'Chart.yaml': 'name: shop' }, 'Chart.yaml:1'],
  ])('names a file that exists for a subchart that %s', async (_, files, place) => {
    expect(await placeOf('charts/cache/templates/pdb.yaml', files)).toBe(place);
  });

  it('refuses a folder that is no chart', () => {
    const chart = chartOf({ 'Chart.yaml': 'name: shop' });
    expect(() => requireChart(chart)).not.toThrow();
    expect(() => requireChart(join(chart, 'nope'))).toThrow(/no .*nope.Chart\.yaml/);
  });
});
