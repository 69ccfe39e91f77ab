import type { Store } from './store';

const between = (least: number, most: number) => Math.round(least + Math.random() * (most - least));

/** The items of a `metrics.k8s.io` list. */
export function* usageOf(store: Store, kind: string): Generator<string> {
  for (const key of Array.from(store.all(kind).keys())) {
    const [namespace, name] = key.split('/');
    const scale = kind === 'Node' ? 30 : 1;
    const usage = `"usage":{"cpu":"${between(1e7, 9e7) * scale}n","memory":"${between(1e5, 1.2e5) * scale}Ki"}`;
    const metadata = `"metadata":{"namespace":"${namespace}","name":"${name}"}`;
    yield `{${metadata},"window":"15s",${kind === 'Node' ? usage : `"containers":[{"name":"main",${usage}}]`}}`;
  }
}
