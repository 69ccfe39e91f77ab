import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { outputOf, runProgram } from './processes';
import { scratch } from './scratch';
import { toolPath } from './tools';

export const CHART = join(import.meta.dirname, '../../deploy/helm/bayplan');

/** The chart's manifests, in the namespace `ops`. */
export function render(release: string, values: object): Promise<string> {
  const args = ['template', release, CHART, '--namespace', 'ops', '--values', '-'];
  return outputOf(toolPath('helm'), args, { stdin: JSON.stringify(values) });
}

/** The manual's values for the optional objects. */
export function manualsOptions(access: object): object {
  const manual = readFileSync(join(CHART, '../../../docs/install.md'), 'utf8');
  const values = parse(/### Optional objects.*?```yaml\n(.*?)```/s.exec(manual)?.[1] ?? '') as { config: object };
  return { ...values, config: { ...values.config, access } };
}

/** Runs `promtool check rules` or `promtool test rules` on a document, and gives what it objects to. */
export async function objectionOfPromtool(action: 'check' | 'test', document: object): Promise<string> {
  const file = join(scratch(), 'rules.yaml');
  writeFileSync(file, JSON.stringify(document));
  const { status, stdout, stderr } = await runProgram(toolPath('promtool'), [action, 'rules', file]);
  return status === 0 ? '' : `${status}: ${stdout}${stderr}`;
}
