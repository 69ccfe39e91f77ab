import { InvalidArgumentError, type Command } from 'commander';
import { MOST_ADDED_NODES, MOST_REPLICAS, type SimulationStep } from '@bayplan/api/simulation';
import { isFields, UserError } from '@bayplan/cluster';
import { wholeNumber } from './options';
import { parseDocument, readText } from './text-file';
import { workloadArgument } from './workload-argument';

/** `NAMESPACE/[KIND/]NAME=VALUE` */
function assignment(text: string, example: string) {
  const [, workload, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!workload || !value) throw new InvalidArgumentError(`Expected something like ${example}.`);
  return { workload: workloadArgument(workload), value };
}

function readPatch(value: string): Record<string, unknown> {
  const [source, text] = value.startsWith('{') ? ['The patch', value] : [value, readText(value)];
  const patch = parseDocument(text, source);
  if (!isFields(patch)) throw new UserError(`${source} must be an object, such as {"spec":{"replicas":3}}.`);
  return patch;
}

/** A step, and the file that its manifest came from. */
export type GivenStep = SimulationStep & { readonly file?: string };

const STEP_OPTIONS: readonly [flags: string, description: string, read: (text: string) => GivenStep][] = [
  ['--lose-node <name>', 'the node becomes unreachable', (name) => ({ type: 'lose-node', name })],
  ['--lose-zone <name>', 'every node of the zone becomes unreachable', (name) => ({ type: 'lose-zone', name })],
  ['--lose-pool <name>', 'every node of the pool becomes unreachable', (name) => ({ type: 'lose-pool', name })],
  ['--drain <name>', 'cordon the node and evict its pods', (name) => ({ type: 'drain', name })],
  [
    '--add-nodes <node[=count]>',
    'add nodes like this one',
    (text) => {
      const [like = '', ...count] = text.split('=');
      return {
        type: 'add-nodes',
        like,
        count: count.length > 0 ? wholeNumber(1, MOST_ADDED_NODES)(count.join('=')) : 1,
      };
    },
  ],
  [
    '--scale <workload=replicas>',
    'scale a workload, named as NAMESPACE/[KIND/]NAME',
    (text) => {
      const { workload, value } = assignment(text, 'shop/web=6');
      return { type: 'scale', workload, replicas: wholeNumber(0, MOST_REPLICAS)(value) };
    },
  ],
  [
    '--apply <file>',
    'apply a manifest; - for standard input',
    (file) => ({ type: 'apply', manifest: readText(file), file }),
  ],
  [
    '--patch <workload=patch>',
    'apply a strategic merge patch: a file, or JSON',
    (text) => {
      const { workload, value } = assignment(text, 'shop/web=patch.yaml');
      return { type: 'patch', workload, patch: readPatch(value) };
    },
  ],
];

/** Adds a repeatable option for each kind of step. The list is filled as they are parsed, so it has their order. */
export function addStepOptions(command: Command): readonly GivenStep[] {
  const steps: GivenStep[] = [];
  for (const [flags, description, read] of STEP_OPTIONS)
    command.option(flags, description, (text) => steps.push(read(text)));
  return steps;
}
