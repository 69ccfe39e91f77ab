// How `bayplan export` gets a snapshot from the process that holds the embedded database. It sends a byte on the
// folder's lock for each part, and gets one line of JSON. So neither side ever holds more than one part.
import type { Socket } from 'node:net';
import { UserError } from '@bayplan/common';
import type { Driver } from '../database/driver';
import { causeOf } from '../database/errors';
import { sharedSnapshot } from './shared-snapshot';
import type { Snapshot, SnapshotPart } from './snapshot';

const NEXT = '\n';
/** While an export lasts, the server keeps a copy of every old row that it changes. */
const MAX_SILENCE_MS = 600_000;

type Answer = { readonly part: SnapshotPart } | { readonly failure: string } | { readonly isWhole: true };

const lineOf = (answer: Answer) => `${JSON.stringify(answer)}\n`;

const endOnSilence = (socket: Socket) => socket.setTimeout(MAX_SILENCE_MS, () => socket.destroy());

/** The server's side. */
export class ExportGiver {
  readonly #driver: Driver;
  readonly #visits = new Map<Socket, Promise<void>>();
  #isExporting = false;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  receive(socket: Socket): void {
    const visit = this.#answer(endOnSilence(socket)).finally(() => this.#visits.delete(socket));
    this.#visits.set(socket, visit);
  }

  /** Breaks off an export that is under way. */
  async close(): Promise<void> {
    for (const socket of this.#visits.keys()) socket.destroy();
    await Promise.all(this.#visits.values());
  }

  async #answer(socket: Socket): Promise<void> {
    const requests = socket[Symbol.asyncIterator]();
    const isAsked = () =>
      requests.next().then(
        ({ done }) => !done,
        () => false,
      );
    // A process that only tries the lock asks for nothing.
    if (!(await isAsked())) return;
    if (this.#isExporting) return void socket.end(lineOf({ failure: 'another export of it is under way' }));
    this.#isExporting = true;
    try {
      await this.#driver.withSession(async (session) => {
        for await (const part of sharedSnapshot(session)) {
          socket.write(lineOf({ part }));
          if (!(await isAsked())) return;
        }
        socket.end(lineOf({ isWhole: true }));
      });
    } catch (error) {
      socket.end(lineOf({ failure: causeOf(error) }));
    } finally {
      this.#isExporting = false;
    }
  }
}

/** The command's side. `folder` is for messages. */
export async function* snapshotFrom(holder: Socket, folder: string): Snapshot {
  const chunks: AsyncIterator<string, void> = endOnSilence(holder).setEncoding('utf8')[Symbol.asyncIterator]();
  async function nextAnswer(): Promise<Answer | undefined> {
    holder.write(NEXT);
    const line: string[] = [];
    while (!line.at(-1)?.endsWith('\n')) {
      const chunk = await chunks.next().catch(() => undefined);
      if (!chunk || chunk.done) return undefined;
      line.push(chunk.value);
    }
    return JSON.parse(line.join('')) as Answer;
  }

  let answer = await nextAnswer();
  if (!answer) {
    throw new UserError(
      `Another Bayplan process is using ${folder}, and gives no export. It is starting, or is an import or an export, ` +
        'or an older version. Try again, or stop it.',
    );
  }
  for (; answer && 'part' in answer; answer = await nextAnswer()) yield answer.part;
  if (!answer) throw new Error(`the Bayplan that was serving ${folder} has stopped, or has broken it off`);
  if ('failure' in answer) throw new Error(`${folder} could not be read: ${answer.failure}`);
}
