import { JsonSplitter, type DocumentSink } from '../json/splitter';
import { countNewlines, SyntaxFault } from '../json/syntax';
import { YamlReader } from './yaml';

const LOOKAHEAD_BYTES = 256;
/** What kubectl, a terminal or a Markdown page leave around a document. */
const NOISE =
  /^(?:#|\/\/|```|\$ |Warning: |[EWI]\d{4} \d\d:|No resources found|Cluster info dumped|Request log error|%YAML)/;
/** Flow-style YAML starts with a bracket too, but has no quote before its first name. */
const JSON_START = /^(?:\[\s*)*(?:\{\s*(?:["}]|$)|$)|^\[\s*["\]\d]/;
const FILLER = /^(?:[ \t\r\n,]|\xef\xbb\xbf)+|^(?:---|\.\.\.)(?=\s|$)/;

/** Reads any sequence of JSON and YAML documents from UTF-8 bytes. */
export class DocumentReader {
  readonly #sink: DocumentSink;
  #json: JsonSplitter | undefined;
  /** YAML can hold JSON, so it reads all that follows. */
  #yaml: YamlReader | undefined;
  #undecided: Buffer = Buffer.alloc(0);
  #line = 1;
  #indentation = 0;
  #inNoise = false;
  #justAfterJson = false;

  constructor(sink: DocumentSink) {
    this.#sink = sink;
  }

  push(chunk: Buffer): void {
    this.#read(this.#undecided.length > 0 ? Buffer.concat([this.#undecided, chunk]) : chunk, LOOKAHEAD_BYTES);
  }

  end(): void {
    this.#read(this.#undecided, 0);
    if (this.#json) throw this.#json.cutShort();
    this.#yaml?.end();
  }

  #read(bytes: Buffer, lookahead: number): void {
    let at = 0;
    while (at < bytes.length) {
      if (this.#yaml) {
        this.#yaml.push(bytes.subarray(at));
        at = bytes.length;
      } else if (this.#json) at = this.#readJson(this.#json, bytes, at);
      else if (this.#inNoise) {
        const end = bytes.indexOf('\n', at);
        this.#inNoise = end < 0;
        at = end < 0 ? bytes.length : end;
      } else if (bytes.length - at < lookahead) break;
      else at += this.#decide(bytes.toString('latin1', at, at + LOOKAHEAD_BYTES));
    }
    this.#undecided = bytes.subarray(at);
  }

  #readJson(json: JsonSplitter, bytes: Buffer, at: number): number {
    const end = json.push(bytes, at);
    if (end === undefined) return bytes.length;
    this.#line = json.line;
    this.#json = undefined;
    this.#justAfterJson = true;
    return end;
  }

  /** Looks at what follows a document, and returns how many bytes of it mean nothing. */
  #decide(ahead: string): number {
    const filler = FILLER.exec(ahead)?.[0];
    if (filler) {
      const newlines = countNewlines(filler);
      this.#line += newlines;
      this.#indentation = (newlines > 0 ? 0 : this.#indentation) + (/ *$/.exec(filler)?.[0].length ?? 0);
      if (filler === '---') this.#justAfterJson = false;
      return filler.length;
    }
    if (NOISE.test(ahead)) this.#inNoise = true;
    else if (JSON_START.test(ahead) || (this.#justAfterJson && ahead.startsWith('{'))) {
      this.#sink.begin?.(this.#line);
      this.#json = new JsonSplitter(this.#sink, this.#line);
    } else if (this.#justAfterJson && !ahead.startsWith('apiVersion:')) {
      throw new SyntaxFault('invalid JSON: there is other text after the end of a document', this.#line);
    } else {
      this.#yaml = new YamlReader(this.#sink, this.#line);
      this.#yaml.push(Buffer.alloc(this.#indentation, ' '));
    }
    return 0;
  }
}
