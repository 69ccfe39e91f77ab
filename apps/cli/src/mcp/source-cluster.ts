import { partialDumpWarnings } from '@bayplan/analysis/wording';
import { parseInput, savedRemovals, type AnswerContext } from '@bayplan/answers';
import type { ClusterQuestion } from '@bayplan/api/questions';
import { splitParameters } from '@bayplan/api/routes';
import { EVERY_NAMESPACE, NotFoundError, UserError } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import type { AskedCluster, OpenCluster } from '@bayplan/mcp';
import { runInSlices } from '@bayplan/slices';
import { askerOver, readCluster, type ReadingOptions } from '../ask/source-asker';
import { loadConfig } from '../config-file';
import { detailFindings } from '../detail-findings';
import { openSource } from '../source-options';

type Reading = Awaited<ReturnType<typeof readCluster>> & { readonly warnings: readonly string[] };

/** No reading is kept, but calls that come together share one, so that they do not each list the cluster. */
function sharedReading(options: ReadingOptions, needs: { usage: true } | { events: true }): () => Promise<Reading> {
  let underWay: Promise<Reading> | undefined;
  async function read(): Promise<Reading> {
    const warnings: string[] = [];
    const reading = await readCluster(options, { ...needs, warn: (warning) => warnings.push(warning) });
    return { ...reading, warnings: [...partialDumpWarnings(reading.ruleContext.view), ...warnings] };
  }
  return () => (underWay ??= read().finally(() => (underWay = undefined)));
}

/** With the two questions that only a server has in its table, as far as they need no history. */
function answererOf(reading: Reading, run: AnswerContext['run']) {
  const asker = askerOver(reading, run);
  return async (name: ClusterQuestion, parameters: object, body: unknown): Promise<unknown> => {
    if (name === 'removals') {
      const saved = { view: reading.ruleContext.view, events: reading.events, visible: EVERY_NAMESPACE };
      return run(savedRemovals(saved, parseInput(name, splitParameters(name, parameters))));
    }
    if (name !== 'findings/{id}') return asker.ask(name, parameters as never, body as never);
    const { id } = parseInput(name, splitParameters(name, parameters));
    const finding = (await asker.findings()).find((each) => each.id === id);
    if (!finding) throw new NotFoundError(`The finding "${id}" does not hold now.`);
    return (await detailFindings([finding], await asker.fullContext(), run))[0];
  };
}

/** Each call of a tool reads the source anew. A kubeconfig or a configuration that is wrong fails at once. */
export async function clusterOfSource(options: ReadingOptions): Promise<OpenCluster> {
  if (options.file?.includes('-')) throw new UserError('Standard input carries the protocol, so -f needs a path.');
  await loadConfig(options.config);
  const { name: ownName } = await openSource(options);
  // Listing Events is slow, and only removals need them.
  const [read, readWithEvents] = [sharedReading(options, { usage: true }), sharedReading(options, { events: true })];

  return async ({ cluster = ownName, at }, signal) => {
    if (cluster !== ownName) throw new NotFoundError(unknownName('cluster', cluster, [ownName]));
    if (at)
      throw new UserError('Only a running Bayplan has a history. Leave out "at", or give `bayplan mcp` --server.');
    const warnings = new Set<string>();
    let answerer: ReturnType<typeof answererOf> | undefined;
    async function ask(name: ClusterQuestion, parameters: object, body?: unknown) {
      if (!answerer) {
        const reading = await (name === 'removals' ? readWithEvents : read)();
        for (const warning of reading.warnings) warnings.add(warning);
        answerer = answererOf(reading, (work) => runInSlices(work, signal));
      }
      return answerer(name, parameters, body);
    }
    return { name: ownName, warnings, ask: ask as AskedCluster['ask'] };
  };
}
