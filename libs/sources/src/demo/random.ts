const NAME_LETTERS = 'bcdfghjklmnpqrstvwxz2456789';
const MODULUS = 2 ** 31 - 1;

/** Seeded, so that the demo tells the same story at every start. */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to 1. */
  next(): number {
    this.state = (this.state * 48_271) % MODULUS;
    return this.state / MODULUS;
  }

  pick<T>(items: ArrayLike<T>): T | undefined {
    return items[Math.floor(this.next() * items.length)];
  }

  /** As Kubernetes ends generated names. */
  suffix(length: number): string {
    return Array.from({ length }, () => this.pick(NAME_LETTERS)).join('');
  }
}
