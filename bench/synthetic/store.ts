import { EventEmitter } from 'node:events';

export type WatchEvent = readonly [type: 'ADDED' | 'MODIFIED' | 'DELETED', object];

/** A watch that falls further behind than this gets a 410, as it would from the watch cache. */
const EVENTS_KEPT = 100_000;

export const keyOf = ({ metadata: { namespace = '', name } }) => `${namespace}/${name}`;

/** A cluster's objects and latest watch events, all serialised once. It emits a kind's name when that has news. */
export class Store extends EventEmitter {
  version = 1;
  readonly #kinds = new Map<
    string,
    { objects: Map<string, string>; log: { version: number; line: string }[]; expired: number }
  >();

  all(kind: string): Map<string, string> {
    return this.#of(kind).objects;
  }

  get(kind: string, key: string) {
    return JSON.parse(this.all(kind).get(key));
  }

  load(object): string {
    object.metadata.resourceVersion = String(this.version);
    const text = JSON.stringify(object);
    this.all(object.kind).set(keyOf(object), text);
    return text;
  }

  /** Returns the line that watches get. */
  apply([type, object]: WatchEvent): string {
    const [kind, version] = [this.#of(object.kind), ++this.version];
    const line = `{"type":"${type}","object":${this.load(object)}}\n`;
    kind.log.push({ version, line });
    if (type === 'DELETED') kind.objects.delete(keyOf(object));
    if (kind.log.length > 1.2 * EVENTS_KEPT) kind.expired = kind.log.splice(0, 0.2 * EVENTS_KEPT).at(-1).version;
    this.emit(object.kind);
    return line;
  }

  /** Undefined where some are no longer kept. */
  eventsAfter(kind: string, version: number, most: number) {
    const { log, expired } = this.#of(kind);
    const first = log.findLastIndex((event) => event.version <= version) + 1;
    return version < expired ? undefined : log.slice(first, first + most);
  }

  #of(kind: string) {
    if (!this.#kinds.has(kind)) this.#kinds.set(kind, { objects: new Map(), log: [], expired: 0 });
    return this.#kinds.get(kind);
  }
}
