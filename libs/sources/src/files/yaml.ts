import { StringDecoder } from 'node:string_decoder';
import { isFields } from '@bayplan/cluster';
import { valueAt } from '../json/paths';
import { MAX_PIECE_BYTES, type DocumentSink } from '../json/splitter';
import { SyntaxFault } from '../json/syntax';
import { parseYaml } from './parse-yaml';

const BATCH_CHARACTERS = 2 ** 18;
const SEPARATOR = /^(?:---|\.\.\.)(?:\s|$)/;
const BLANK = /^\s*(?:#|$)/;
const TOP_LEVEL_KEY = /^([\w.-]+):(?:\s|$)/;
const ITEMS_KEY = /^items:\s*(?:#.*)?$/;
const ITEM_START = /^ *-(?=\s|$)/;
const ANCHOR = /^[\s-]*(?:[\w"'./][\w"'./-]*: +)?&[\w-]+(?:\s|$)/;
const BYTE_ORDER_MARK_OR_RETURNS = /^\ufeff|(?<!\r)\r+$/g;

/** A sink may have a reading of YAML of its own. */
type YamlSink = DocumentSink & { readonly parseYaml?: typeof parseYaml };

/** One YAML document, line by line. The items of a long list are parsed in batches and then forgotten. */
class YamlDocument {
  readonly #sink: YamlSink;
  readonly #firstLine: number;
  #lines: string[] = [];
  #characters = 0;
  #place: 'start' | 'head' | 'before-items' | 'items' | 'tail' = 'start';
  /** Where the items start among the lines, and the indentation and dash that start each. */
  #itemsAt = 0;
  #itemPrefix = '';
  #linesForgotten = 0;
  /** A later item may refer to an anchor, so no item is forgotten from the first anchor on. */
  #hasAnchor = false;
  firstKey: string | undefined;

  constructor(sink: DocumentSink, firstLine: number) {
    this.#sink = sink;
    this.#firstLine = firstLine;
    sink.begin?.(firstLine);
  }

  add(line: string): void {
    if (!BLANK.test(line)) this.#advance(line);
    this.#hasAnchor ||= line.includes('&') && ANCHOR.test(line);
    this.#lines.push(line);
    this.#characters += line.length + 1;
    if (this.#characters > MAX_PIECE_BYTES) {
      throw new SyntaxFault('the YAML document that starts here is too large; save it with -o json', this.#firstLine);
    }
  }

  #advance(line: string): void {
    if (this.#place === 'items') {
      if (!line.startsWith(this.#itemPrefix)) this.#place = line.startsWith(' ') ? 'items' : 'tail';
      else if (this.#characters > BATCH_CHARACTERS && !this.#hasAnchor) this.#flushItems();
      return;
    }
    if (this.#place === 'start') this.firstKey = TOP_LEVEL_KEY.exec(line)?.[1];
    const prefix = this.#place === 'start' || this.#place === 'before-items' ? ITEM_START.exec(line)?.[0] : undefined;
    if (prefix) [this.#place, this.#itemPrefix, this.#itemsAt] = ['items', prefix, this.#lines.length];
    else if (this.#place !== 'tail') this.#place = ITEMS_KEY.test(line) ? 'before-items' : 'head';
  }

  #parse(): unknown {
    const lineOf = (index: number) => this.#firstLine + index + (index < this.#itemsAt ? 0 : this.#linesForgotten);
    return (this.#sink.parseYaml ?? parseYaml)(`${this.#lines.join('\n')}\n`, lineOf);
  }

  #flushItems(): void {
    const batch = this.#parse();
    const items = isFields(batch) ? batch['items'] : batch;
    if (Array.isArray(items)) for (const item of items) this.#sink.item(item, isFields(batch) ? batch : {});
    this.#linesForgotten += this.#lines.length - this.#itemsAt;
    this.#lines.length = this.#itemsAt;
    this.#characters = 0;
  }

  end(): void {
    if (this.#place === 'start') return;
    const value = this.#parse();
    // YAML has no closing bracket, but kubectl ends a list with its kind.
    const items = valueAt(value, 'items');
    const fromKubectl = this.firstKey === 'apiVersion' && Array.isArray(items) && valueAt(items[0], 'apiVersion');
    if (fromKubectl && this.#place === 'items' && !valueAt(value, 'kind')) {
      const lastLine = this.#firstLine + this.#linesForgotten + this.#lines.length - 1;
      throw new SyntaxFault('the list ends without its "kind: List" line: it was cut short', lastLine);
    }
    this.#sink.document(value);
  }
}

/** Reads a stream of YAML documents. */
export class YamlReader {
  readonly #sink: DocumentSink;
  readonly #decoder = new StringDecoder('utf8');
  #document: YamlDocument;
  #line: number;
  #partialLine = '';

  constructor(sink: DocumentSink, line: number) {
    this.#sink = sink;
    this.#line = line;
    this.#document = new YamlDocument(sink, line);
  }

  push(chunk: Buffer): void {
    const lines = this.#decoder.write(chunk).split('\n');
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? '';
    for (const line of lines) this.#add(line);
    if (this.#partialLine.length > MAX_PIECE_BYTES) throw new SyntaxFault('the line is too long', this.#line);
  }

  end(): void {
    const last = this.#partialLine + this.#decoder.end();
    if (last) this.#add(last);
    this.#document.end();
  }

  #add(text: string): void {
    const line = text.replace(BYTE_ORDER_MARK_OR_RETURNS, '');
    const isSeparator = SEPARATOR.test(line);
    // Appending with `kubectl get -o yaml >>` leaves no separator: the first key just comes again.
    const { firstKey } = this.#document;
    if (isSeparator || (firstKey === 'apiVersion' && line.startsWith('apiVersion:'))) {
      this.#document.end();
      this.#document = new YamlDocument(this.#sink, this.#line);
    }
    this.#document.add(isSeparator ? line.slice(3) : line.replace(/^(?:%YAML|%TAG|```).*/, ''));
    this.#line++;
  }
}
