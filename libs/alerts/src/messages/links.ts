import { STALE_RULE } from '@bayplan/api/alerts-config';
import { subjectOf, type BareFinding } from '../model/alert';

/** Pages of the dashboard, for one cluster. */
export class Links {
  readonly #base: string;
  readonly #cluster: string;

  constructor(publicUrl: string, cluster: string) {
    const { origin, pathname } = new URL(publicUrl);
    this.#base = origin + pathname.replace(/\/+$/, '').replaceAll('|', '%7C');
    this.#cluster = `${this.#base}/clusters/${encode(cluster)}`;
  }

  get findings(): string {
    return `${this.#cluster}/findings`;
  }

  overview(namespace: string): string {
    return `${this.#cluster}/overview${namespace && `?${new URLSearchParams({ namespace }).toString()}`}`;
  }

  get incidents(): string {
    return `${this.#cluster}/incidents`;
  }

  incident({ id }: { readonly id: string }): string {
    return `${this.incidents}/${encode(id)}`;
  }

  /** The finding and its fixes as they are when the link is opened. */
  freshCheck({ id }: BareFinding): string {
    return id === STALE_RULE ? `${this.#cluster}/map` : `${this.findings}/${encode(id)}`;
  }

  map(time: number, finding?: BareFinding): string {
    if (finding?.id === STALE_RULE) return this.freshCheck(finding);
    const query = new URLSearchParams({ at: new Date(time).toISOString() });
    if (finding?.workload) query.set('select', `workload:${subjectOf(finding)}`);
    else if (finding) query.set('select', `finding:${finding.id}`);
    return `${this.#cluster}/map?${query.toString()}`;
  }

  rule({ rule }: BareFinding): string {
    return `${this.#base}/docs/rules/${encode(rule)}`;
  }
}

/** Through a buffer, since `encodeURIComponent` throws on half a surrogate pair. */
const encode = (segment: string) => encodeURIComponent(Buffer.from(segment).toString());
