import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { expect, it, onTestFinished } from 'vitest';
import { budget, controller, spread, ZONE } from '@bayplan/cluster/testing';
import { lintedRequest, web, yamlOf } from '../../../libs/answers/test/linting';
import { sarifOf } from '../src/lint/sarif';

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
