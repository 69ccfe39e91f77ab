import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';

/** This parser keeps positions, and is slow. In a larger document, every field is given the document's own line. */
const MAX_CHARACTERS = 4 * 2 ** 20;

interface Step {
  readonly offset: number | undefined;
  readonly node: unknown;
  readonly rest: string;
}

const offsetOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

/** In the order in which the reader meets them. */
function objectsIn(node: unknown): unknown[] {
  if (isSeq(node)) return node.items.flatMap(objectsIn);
  if (!isMap(node)) return [];
  const kind = node.get('kind') ?? 'List';
  const isList = node.has('items') && typeof kind === 'string' && kind.endsWith('List');
  return isList ? objectsIn(node.get('items', true)) : [node];
}

/** A key may have dots of its own, as a label's does, so the longest that the path begins with is taken. */
function stepInto(node: unknown, path: string): Step | undefined {
  if (isSeq(node)) {
    const [, index, rest = ''] = /^\[(\d+)\]\.?(.*)/.exec(path) ?? [];
    const item: unknown = node.items[Number(index)];
    return item === undefined ? undefined : { offset: offsetOf(item), node: item, rest };
  }
  const steps = (isMap(node) ? node.items : []).flatMap(({ key, value }): Step[] => {
    const name = isScalar(key) ? String(key.value) : undefined;
    const rest = name !== undefined && path.startsWith(name) ? path.slice(name.length) : 'other';
    return /^(?:$|[.[])/.test(rest) ? [{ offset: offsetOf(key), node: value, rest: rest.replace(/^\./, '') }] : [];
  });
  // Of two equal keys the last counts.
  return steps.sort((a, b) => b.rest.length - a.rest.length).at(-1);
}

/** One YAML or JSON document of a file. It is parsed for positions only once one is asked for. */
export class SourceDocument {
  #nextLine = Infinity;
  #parsed: { document: Document; objects: unknown[]; counter: LineCounter } | undefined;

  constructor(
    private readonly lines: readonly string[],
    readonly firstLine: number,
  ) {}

  endsBefore(line: number): void {
    this.#nextLine = Math.max(line, this.firstLine + 1);
  }

  #parse() {
    const counter = new LineCounter();
    const text = this.lines.slice(this.firstLine - 1, this.#nextLine - 1).join('\n');
    const options = { lineCounter: counter, uniqueKeys: false, logLevel: 'error' } as const;
    const document = parseDocument(text.length > MAX_CHARACTERS ? '' : text, options);
    return { document, objects: objectsIn(document.contents), counter };
  }

  /** The line of a field of its `index`th object, or of the nearest above it that is written. */
  lineOf(index: number, field: string): number {
    const { document, objects, counter } = (this.#parsed ??= this.#parse());
    let offset = offsetOf(objects[index] ?? document.contents);
    for (let step = stepInto(objects[index], field); step;) {
      offset = step.offset ?? offset;
      step = step.rest ? stepInto(isAlias(step.node) ? step.node.resolve(document) : step.node, step.rest) : undefined;
    }
    return this.firstLine + (offset === undefined ? 0 : Math.max(0, counter.linePos(offset).line - 1));
  }
}
