/** Counts each client's requests in the current second, and forgets them with it. */
export class RequestRate {
  readonly #counts = new Map<string, number>();
  #second = 0;

  constructor(public maxPerSecond: number) {}

  admits(client: string, nowMs: number): boolean {
    const second = Math.floor(nowMs / 1000);
    if (second !== this.#second) this.#counts.clear();
    this.#second = second;
    const count = (this.#counts.get(client) ?? 0) + 1;
    this.#counts.set(client, count);
    return count <= this.maxPerSecond;
  }
}
