/** Whole numbers from 0 to 2^53 take seven bits a byte, lowest first. */
export class ByteWriter {
  readonly #bytes: number[];

  /** The format is the first byte of every stored rollup. A new encoding needs a new one, and a reader for the old. */
  constructor(format: number) {
    this.#bytes = [format];
  }

  number(value: number): void {
    let rest = Math.min(Math.max(0, Math.round(value)), Number.MAX_SAFE_INTEGER);
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.#bytes.push((rest % 128) + 128);
    this.#bytes.push(rest);
  }

  text(value: string): void {
    this.number(value.length);
    for (let i = 0; i < value.length; i++) this.number(value.charCodeAt(i));
  }

  each<T>(items: Iterable<T>, write: (item: T) => void): void {
    const all = [...items];
    this.number(all.length);
    for (const item of all) write(item);
  }

  done(): Uint8Array {
    return Uint8Array.from(this.#bytes);
  }
}

export class ByteReader {
  readonly #bytes: Uint8Array;
  #offset = 0;
  readonly format: number;

  constructor(bytes: Uint8Array, newestFormat: number) {
    this.#bytes = bytes;
    this.format = this.number();
    if (this.format < 1 || this.format > newestFormat)
      throw new Error(`A stored rollup has format ${this.format}, from a newer Bayplan.`);
  }

  number(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.#bytes[this.#offset++];
      if (byte === undefined) throw new Error('A stored rollup is cut short.');
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  text(): string {
    let text = '';
    this.each(() => (text += String.fromCharCode(this.number())));
    return text;
  }

  each(read: () => unknown): void {
    for (let left = this.number(); left > 0; left--) read();
  }
}
