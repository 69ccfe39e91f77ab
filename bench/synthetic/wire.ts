import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Store } from './store';

const ITEMS_PER_WRITE = 200;

const write = (response: ServerResponse, text: string) => new Promise((resolve) => response.write(text, resolve));

export async function sendList(response: ServerResponse, version: number, items: Iterable<string>): Promise<void> {
  let [text, count] = [`{"metadata":{"resourceVersion":"${version}"},"items":[`, 0];
  for (const item of items) {
    text += count++ === 0 ? item : `,${item}`;
    if (count % ITEMS_PER_WRITE > 0) continue;
    await write(response, text);
    text = '';
  }
  response.end(`${text}]}`);
}

export async function sendWatch(response: ServerResponse, store: Store, kind: string, query: URLSearchParams) {
  const over = new AbortController();
  const { signal } = over;
  const timer = setTimeout(() => over.abort(), Number(query.get('timeoutSeconds') ?? 3600) * 1000);
  response.on('close', () => over.abort()).flushHeaders();
  for (let version = Number(query.get('resourceVersion') ?? store.version); !signal.aborted;) {
    const events = store.eventsAfter(kind, version, ITEMS_PER_WRITE);
    if (!events) {
      response.write(
        `${JSON.stringify({ type: 'ERROR', object: { code: 410, message: 'too old resource version' } })}\n`,
      );
      break;
    }
    version = events.at(-1)?.version ?? version;
    if (events.length > 0) await write(response, events.map(({ line }) => line).join(''));
    else await once(store, kind, { signal }).catch(() => {});
  }
  clearTimeout(timer);
  response.end();
}
