import { once } from 'node:events';
import { basename, resolve } from 'node:path';
import { KINDS } from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import { completeUsage, type OtherUsage } from '../other-usage';
import type { ReadOptions, Snapshot, Source } from '../source';
import { Contents } from './contents';
import { HOW_TO_SAVE, Inputs, STANDARD_INPUT } from './inputs';

export { readManifests } from './objects';

async function orOther(own: Snapshot['usage'], other: OtherUsage | undefined, warn: ReadOptions['warn']) {
  const { sample, problem } = await completeUsage({ sample: own, problem: undefined }, other);
  // Most files have no usage, so only a failure is worth a warning.
  if (problem && !sample) warn(problem);
  return sample;
}

/** Files, folders, archives, or `-` for standard input. They are read once, however often the source is. */
export function fileSource(paths: readonly string[]): Source {
  const description = listed(paths.map((path) => (path === '-' ? STANDARD_INPUT : path)));
  const [first = '-'] = paths;
  let loaded: Promise<Snapshot> | undefined;

  async function load(options: ReadOptions): Promise<Snapshot> {
    const contents = new Contents(options);
    await new Inputs(contents, options.warn).read(paths);
    const missingPage = contents.pages.problem();
    if (missingPage) throw new UserError(`${missingPage}. Give every page, or the whole list. ${HOW_TO_SAVE}`);
    const snapshot = contents.snapshot();
    const [nodes, pods] = [snapshot.state.count('Node'), snapshot.state.count('Pod')];
    if (nodes + pods === 0) throw new UserError(`There are no nodes or pods in ${description}. ${HOW_TO_SAVE}`);
    if (!snapshot.state.wasRead('Pod')) {
      throw new UserError(
        `There are nodes but no pods in ${description}, so there is no placement to judge. ${HOW_TO_SAVE}, or with \`bayplan snapshot\` if it really has no pods.`,
      );
    }
    if (nodes === 0)
      options.warn(`There are no nodes in ${description}, so only what the pods show is judged. ${HOW_TO_SAVE}`);
    return snapshot;
  }

  return {
    origin: 'file',
    name: first === '-' ? 'stdin' : basename(resolve(first)),
    description,
    async read(options) {
      const { state, usage, events } = await (loaded ??= load(options));
      if (!options.usage) return { state, usage: undefined, events };
      const { otherUsage, warn } = options;
      return { state, usage: await orOther(usage, otherUsage && (() => otherUsage(state)), warn), events };
    },
    identify: () => Promise.resolve(`file:${description}`),
    async watch(sink, { signal, otherUsage }) {
      const { state, usage, events } = await (loaded ??= load({ usage: true, warn: (message) => sink.warn(message) }));
      sink.setNow(state.now);
      for (const kind of KINDS) await sink.list(kind, state.list(kind));
      for (const event of events) sink.event(event);
      const sample = await orOther(usage, otherUsage, (message) => sink.warn(message));
      if (sample) sink.usage(sample);
      await sink.live();
      if (!signal.aborted) await once(signal, 'abort');
    },
  };
}
