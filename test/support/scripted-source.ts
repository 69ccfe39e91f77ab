import { once } from 'node:events';
import { clusterInfo, KINDS, objectKey } from '@bayplan/cluster';
import { recordOf } from '@bayplan/cluster/testing';

/** A cluster for a server in the test's own process. It changes only as the test says, and every pod uses 80m. */
export class ScriptedSource {
  readonly origin = 'cluster';
  readonly description = 'a scripted cluster';
  readonly #records = new Map();
  #sink;

  constructor(
    readonly name: string,
    objects,
  ) {
    this.put(objects);
  }

  put(objects) {
    for (const record of objects.map(recordOf)) {
      this.#records.set(`${record.kind} ${objectKey(record)}`, record);
      this.#sink?.change({ op: 'put', record });
    }
  }

  remove(objects) {
    for (const { kind, namespace, name } of objects.map(recordOf)) {
      this.#records.delete(`${kind} ${objectKey({ namespace, name })}`);
      this.#sink?.change({ op: 'delete', ref: { kind, namespace, name } });
    }
  }

  event(about, reason, message) {
    this.#sink.event({ uid: crypto.randomUUID(), about, reason, message, count: 1, at: Date.now() });
  }

  warn(message) {
    this.#sink.warn(message);
  }

  identify = async () => this.name;

  async watch(sink, { signal }) {
    const all = [clusterInfo('v1.34.0', []), ...this.#records.values()];
    for (const kind of KINDS)
      await sink.list(
        kind,
        all.filter((record) => record.kind === kind),
      );
    this.#sink = sink;
    sink.contact();
    await sink.live();
    const beat = setInterval(() => {
      sink.usage(this.#usage());
      sink.contact();
    }, 250);
    if (!signal.aborted) await once(signal, 'abort');
    clearInterval(beat);
    this.#sink = undefined;
  }

  #usage() {
    const used = { cpuMillis: 80, memoryBytes: 200 * 2 ** 20 };
    const all = [...this.#records.values()];
    const pods = all.filter(({ kind, node }) => kind === 'Pod' && node);
    return {
      time: Date.now(),
      nodes: new Map(all.filter(({ kind }) => kind === 'Node').map(({ name }) => [name, used])),
      pods: new Map(pods.map((pod) => [objectKey(pod), pod.spec.containers.map(({ name }) => ({ name, ...used }))])),
    };
  }
}
