import { Command, Option } from 'commander';
import { eventSchema, type EventsPage, type EventsQuery } from '@bayplan/api/history';
import { UserError } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import { askFirst } from '../ask/pages';
import { joinedPages, rangeOf, withRangeOptions, type RangeOptions } from '../history-options';
import { namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import {
  commaSeparated,
  limitOption,
  outputOption,
  repeatable,
  type LimitOptions,
  type OutputOptions,
} from '../options';
import { printList } from '../output/list';
import { renderEvents } from '../reports/events';
import { requireServer, withServerChoice } from '../server-options';

const DEFAULT_LIMIT = 50;
const TYPES: readonly string[] = eventSchema.shape.type.options;

interface EventsOptions
  extends
    Pick<EventsQuery, 'namespace' | 'namespaceSelector' | 'pod' | 'node' | 'workload' | 'order'>,
    RangeOptions,
    LimitOptions,
    OutputOptions {
  readonly type?: string[];
}

export const eventsCommand = (): Command =>
  withRangeOptions(
    withServerChoice(
      new Command('events').description('list what happened to pods, nodes and workloads; needs --server'),
    ),
  )
    .addOption(repeatable(new Option('--type <types>', 'only these, such as node-not-ready,rollout; repeatable')))
    .addOption(namespaceOption('only those of'))
    .addOption(namespaceSelectorOption())
    .option('--pod <namespace/name>', "only this pod's, and its node's while it was there")
    .option('--node <name>', "only this node's, and those of the pods on it")
    .option('--workload <workload>', 'only those of NAMESPACE/[KIND/]NAME, its pods and their nodes')
    .addOption(new Option('--order <first>', 'which come first').choices(['newest', 'oldest']).default('newest'))
    .addOption(limitOption(DEFAULT_LIMIT))
    .addOption(outputOption())
    .action(events);

async function events(options: EventsOptions, command: Command): Promise<void> {
  const { pod, node, workload, order } = options;
  const { from, to } = rangeOf(options);
  const types = options.type?.flatMap(commaSeparated);
  const unknown = types?.find((type) => !TYPES.includes(type));
  if (unknown !== undefined) throw new UserError(unknownName('type of event', unknown, TYPES));
  const { ask } = await requireServer(command, 'a history');
  const filters = { from, to, type: types?.join(), ...namespaceFilterOf(options), pod, node, workload, order };
  const answer: EventsPage = joinedPages(await askFirst(ask, 'events', filters, options.limit), options);
  if (answer.keptFrom === null)
    throw new UserError('The server has no history of this cluster. It keeps none of a file.');
  printList(
    options,
    answer,
    (page) => renderEvents(page, { from, order, joinsGaps: !types?.includes('gap') }),
    answer.next === null ? undefined : `There may be ${order === 'newest' ? 'older' : 'newer'} events.`,
  );
}
