// Progress on the request that waits. The dashboard uses this file too, so it imports only types.
import type { Progress } from '@bayplan/common';
import type { Problem } from './common';

export const PROGRESS_TYPE = 'application/x-ndjson';

/** A quick answer comes as plain JSON all the same. */
export const ASKS_FOR_PROGRESS = { accept: `${PROGRESS_TYPE}, application/json` };

/** Each is one line of JSON. Only the last is an answer or a problem. */
export type ProgressLine = { progress: Progress | null } | { answer: unknown } | { problem: Problem };

async function* linesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const [first = '', ...others] = decoder.decode(chunk.value, { stream: true }).split('\n');
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
}

/**
 * The status and the body that a request without progress would have got. A body that is not JSON, such as a proxy's
 * error page, is undefined. Rejects where the connection ends before the answer.
 */
export async function readAnswer(
  response: Response,
  onProgress: (progress: Progress | undefined) => void,
): Promise<{ status: number; body: unknown }> {
  const { status, headers, body } = response;
  if (!body || !headers.get('content-type')?.startsWith(PROGRESS_TYPE))
    return { status, body: await response.json().catch(() => undefined) };
  let outcome: { status: number; body: unknown } | undefined;
  for await (const text of linesOf(body)) {
    const line = JSON.parse(text) as ProgressLine;
    if ('progress' in line) onProgress(line.progress ?? undefined);
    if ('answer' in line) outcome = { status, body: line.answer };
    if ('problem' in line) outcome = { status: line.problem.status, body: line.problem };
  }
  if (!outcome) throw new Error('The connection ended before the answer came');
  return outcome;
}
