import { isFields, type Fields } from '@bayplan/cluster';
import { parseJson, SyntaxFault } from './syntax';

/** Takes a document in pieces, so that a list is never held whole. */
export interface DocumentSink {
  /** A document starts on this line. */
  begin?(line: number): void;
  /** An item of a list. `head` has the fields of the list that came before its items. */
  item(value: unknown, head: Fields): void;
  /** The end of a document: all of it but the items that were already given. */
  document(value: unknown): void;
}

/** etcd stores at most 1.5 MiB an object. The bound is for input that is not Kubernetes objects at all. */
export const MAX_PIECE_BYTES = 256 * 2 ** 20;

const NEWLINE = 0x0a;
const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

const ITEMS_KEY = /"items"\s*:\s*\[$/;
const ITEMS_KEY_BYTES = 64;

/** Finds the items of one JSON list or array in a stream of bytes, and leaves the parsing of each to JSON.parse. */
export class JsonSplitter {
  readonly #sink: DocumentSink;
  readonly #firstLine: number;
  line: number;
  #depth = 0;
  #inString = false;
  #escaped = false;
  /** The depth at which commas part items, or -1 outside them. */
  #itemsDepth = -1;
  /** The bytes of the item being read, or else of the document around the items. */
  #parts: Buffer[] = [];
  #partsBytes = 0;
  #partsLine: number;
  #headText = '';
  #head: Fields = {};

  constructor(sink: DocumentSink, line = 1) {
    this.#sink = sink;
    this.line = this.#firstLine = this.#partsLine = line;
  }

  /** The offset just past the document where it ends in this chunk, else undefined. */
  push(chunk: Buffer, from = 0): number | undefined {
    let start = from;
    for (let at = this.#scan(chunk, from); at < chunk.length; at = this.#scan(chunk, at + 1)) {
      const byte = chunk[at];
      if (byte === OPEN_BRACKET) {
        this.#keep(chunk.subarray(start, at + 1));
        start = at + 1;
        this.#enterIfItems();
      } else if (this.#itemsDepth > 0) {
        this.#keep(chunk.subarray(start, at));
        start = byte === COMMA ? at + 1 : at;
        this.#endItem(byte !== COMMA);
      }
      if (this.#depth === 0) {
        this.#keep(chunk.subarray(start, at + 1));
        this.#endDocument();
        return at + 1;
      }
    }
    this.#keep(chunk.subarray(start));
    return undefined;
  }

  cutShort(): SyntaxFault {
    return new SyntaxFault('the JSON ends in the middle: it was cut short, or a bracket is not closed', this.line);
  }

  /** Stops where the items may begin, where an item ends, and where the document does. */
  #scan(chunk: Buffer, from: number): number {
    const { length } = chunk;
    const itemsDepth = this.#itemsDepth;
    let depth = this.#depth;
    let inString = this.#inString;
    let { line } = this;
    let at = this.#escaped ? from + 1 : from;
    for (; at < length; at++) {
      const byte = chunk[at] ?? 0;
      if (inString) {
        if (byte > QUOTE && byte !== BACKSLASH) continue;
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) at++;
        else if (byte === NEWLINE) throw new SyntaxFault('invalid JSON: a string is not closed on its line', line);
      } else if (byte < QUOTE) {
        if (byte === NEWLINE) line++;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_BRACE) depth++;
      else if (byte === OPEN_BRACKET) {
        if (++depth <= 2 && itemsDepth < 0) break;
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        if (--depth <= 0 || depth < itemsDepth) break;
      } else if (byte === COMMA && depth === itemsDepth) break;
    }
    this.#depth = depth;
    this.#inString = inString;
    this.#escaped = at > length;
    this.line = line;
    return at;
  }

  #keep(bytes: Buffer): void {
    this.#parts.push(bytes);
    this.#partsBytes += bytes.length;
    if (this.#partsBytes > MAX_PIECE_BYTES) {
      throw new SyntaxFault('a value starts here that is too large to be a Kubernetes object', this.#partsLine);
    }
  }

  #take(): string {
    const parts = this.#parts;
    this.#parts = [];
    this.#partsBytes = 0;
    return (parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts)).toString();
  }

  #enterIfItems(): void {
    if (this.#headText) return;
    const isArray = this.#depth === 1;
    const recent = this.#parts.slice(-ITEMS_KEY_BYTES).map((part) => part.subarray(-ITEMS_KEY_BYTES));
    if (!isArray && !ITEMS_KEY.test(Buffer.concat(recent).toString())) return;
    this.#headText = this.#take();
    const head = parseJson(`${this.#headText}${isArray ? ']' : ']}'}`, this.#firstLine);
    if (isFields(head)) this.#head = head;
    this.#itemsDepth = this.#depth;
    this.#partsLine = this.line;
  }

  #endItem(isLast: boolean): void {
    const text = this.#take();
    const line = this.#partsLine;
    this.#partsLine = this.line;
    if (isLast) this.#itemsDepth = -1;
    if (isLast && !text.trim()) return;
    this.#sink.item(parseJson(text, line), this.#head);
  }

  #endDocument(): void {
    const text = this.#headText + this.#take();
    this.#sink.document(parseJson(text, this.#partsLine));
  }
}
