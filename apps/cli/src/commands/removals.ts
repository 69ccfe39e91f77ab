import { Command, Option } from 'commander';
import { parseInput, savedDisruptions, savedRemovals } from '@bayplan/answers';
import { REMOVAL_ACTORS } from '@bayplan/api/history';
import type { Disruptions, RemovalsPage, RemovalsQuery } from '@bayplan/api/removals';
import { splitParameters } from '@bayplan/api/routes';
import { EVERY_NAMESPACE, finish, UserError } from '@bayplan/common';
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
import { renderDisruptions, renderRemovals } from '../reports/removals';
import { openServer, withServerChoice } from '../server-options';
import { openSource, readSource, withSourceOptions, type SourceOptions } from '../source-options';

const DEFAULT_LIMIT = 50;
const ACTORS: readonly string[] = REMOVAL_ACTORS;

interface RemovalsOptions
  extends
    Pick<RemovalsQuery, 'namespace' | 'namespaceSelector' | 'pod' | 'node' | 'workload'>,
    SourceOptions,
    RangeOptions,
    LimitOptions,
    OutputOptions {
  readonly actor?: string[];
  readonly ranked?: true;
}

export const removalsCommand = (): Command =>
  withRangeOptions(
    withServerChoice(withSourceOptions(new Command('removals').description('say who removed each pod, and why'))),
  )
    .addOption(repeatable(new Option('--actor <actors>', 'only by these, such as karpenter,drain; repeatable')))
    .addOption(namespaceOption('only those of'))
    .addOption(namespaceSelectorOption())
    .option('--pod <namespace/name>', 'only pods of this name')
    .option('--node <name>', 'only those from this node')
    .option('--workload <workload>', 'only those of NAMESPACE/[KIND/]NAME')
    .addOption(
      new Option('--ranked', 'rank the most disrupted workloads').conflicts(['actor', 'pod', 'node', 'workload']),
    )
    .addOption(limitOption(DEFAULT_LIMIT))
    .addOption(outputOption())
    .action((options: RemovalsOptions, command: Command) => (options.ranked ? rank : list)(options, command));

async function readSaved(options: SourceOptions) {
  const { state, events } = await readSource(await openSource(options), { events: true });
  return { view: state, visible: EVERY_NAMESPACE, events };
}

async function list(options: RemovalsOptions, command: Command): Promise<void> {
  const { pod, node, workload, limit } = options;
  const actors = options.actor?.flatMap(commaSeparated);
  const unknown = actors?.find((actor) => !ACTORS.includes(actor));
  if (unknown !== undefined) throw new UserError(unknownName('actor', unknown, ACTORS));
  const filters = { ...rangeOf(options), actor: actors?.join(), ...namespaceFilterOf(options), pod, node, workload };
  const readAlone = async () => {
    const query = { ...parseInput('removals', splitParameters('removals', filters)), limit };
    const page = finish(savedRemovals(await readSaved(options), query));
    return { ...page, pages: [page] };
  };
  const server = await openServer(command);
  const pages = await (server ? askFirst(server.ask, 'removals', filters, limit) : readAlone());
  const answer: RemovalsPage = joinedPages(pages, options);
  const leftOut = answer.next === null ? undefined : 'There may be older removals.';
  printList(options, answer, (page) => renderRemovals(page, filters.from), leftOut);
}

async function rank(options: RemovalsOptions, command: Command): Promise<void> {
  const { limit } = options;
  const filters = { ...rangeOf(options), ...namespaceFilterOf(options) };
  const server = await openServer(command);
  let answer: Disruptions;
  if (server) {
    const { items, next, pages } = await askFirst(server.ask, 'disruptions', filters, limit);
    answer = { items, next, gaps: pages[0]?.gaps ?? [], keptFrom: pages[0]?.keptFrom ?? null };
  } else {
    answer = finish(
      savedDisruptions(await readSaved(options), {
        ...parseInput('disruptions', splitParameters('disruptions', filters)),
        limit,
      }),
    );
  }
  const leftOut = answer.next === null ? undefined : 'More workloads were disrupted.';
  printList(options, answer, (page) => renderDisruptions(page, filters.from), leftOut);
}
