import { PassThrough } from 'node:stream';
import type { FastifyReply } from 'fastify';
import type { Problem } from '@bayplan/api/common';
import { PROGRESS_TYPE, type ProgressLine } from '@bayplan/api/progress';
import { progressOf } from '@bayplan/slices';

const LOOK_MS = 400;
/** Far below the idle timeout of any proxy. */
const MAX_SILENCE_MS = 5000;

const lineOf = (line: ProgressLine) => `${JSON.stringify(line)}\n`;

/** A Buffer is an answer that is JSON already. */
function endWith(stream: PassThrough, answer: object): void {
  if (!Buffer.isBuffer(answer)) return void stream.end(lineOf({ answer }));
  stream.write('{"answer":');
  stream.write(answer);
  stream.end('}\n');
}

/**
 * Gives the answer itself, or rejects, if it comes before there is progress to tell. Otherwise gives a stream of the
 * progress, which ends with the answer. The status has been sent by then, so an error ends it as a problem.
 */
export function withProgressLines(
  answer: Promise<object>,
  { reply, signal }: { reply: FastifyReply; signal: AbortSignal },
  problemFor: (error: unknown) => Problem,
  forCaller = (line: ProgressLine) => line,
): Promise<object> {
  return new Promise((resolve, reject) => {
    let stream: PassThrough | undefined;
    let told = { line: lineOf({ progress: null }), at: performance.now() };
    const timer = setInterval(() => {
      const [line, at] = [lineOf(forCaller({ progress: progressOf(signal) ?? null })), performance.now()];
      if (signal.aborted || (line === told.line && at - told.at < MAX_SILENCE_MS)) return;
      told = { line, at };
      if (!stream) {
        // Else nginx holds the lines back.
        void reply.type(PROGRESS_TYPE).header('x-accel-buffering', 'no');
        resolve((stream = new PassThrough()));
      }
      stream.write(line);
    }, LOOK_MS);
    answer
      .finally(() => clearInterval(timer))
      .then((value) => (stream ? endWith(stream, value) : resolve(value)))
      .catch((error: unknown) => (stream ? stream.end(lineOf({ problem: problemFor(error) })) : reject(error)));
  });
}
