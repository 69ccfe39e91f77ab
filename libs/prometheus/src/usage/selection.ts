import { objectKey } from '@bayplan/cluster';
import type { Prometheus } from '../client/prometheus';
import { ownLabel, withExported, type Labels, type Matchers } from '../client/promql';

export interface PodName {
  readonly namespace: string;
  readonly name: string;
}

/** A pod's total has no container, and `POD` is its pause container. */
export const REAL_CONTAINERS: Matchers = { container: { not: ['', 'POD'] }, exported_container: { not: 'POD' } };

/** Duplicate scrapes, and a container from before and after a restart, are one. Their sum would be too high. */
export const perContainer = (query: string): string =>
  `max by (${withExported('namespace', 'pod', 'container')}) (${query})`;

export const podNameOf = (labels: Labels): PodName => ({
  namespace: ownLabel(labels, 'namespace') ?? '',
  name: ownLabel(labels, 'pod') ?? '',
});

export const podKeyOf = (labels: Labels): string => objectKey(podNameOf(labels));

export const containerOf = (labels: Labels): string => ownLabel(labels, 'container') ?? '';

/** A scraper that sets `container` itself gives it to pods' totals too, which then lack only `exported_container`. */
export function withoutTotals<T extends { readonly labels: Labels }>(series: readonly T[]): readonly T[] {
  const renamers = new Set(series.flatMap(({ labels }) => (labels['exported_container'] ? labels['container'] : [])));
  return series.filter(
    ({ labels }) => labels['exported_container'] || !labels['exported_pod'] || !renamers.has(labels['container']),
  );
}

/** The series of some namespaces or pods, under each of the names that a scraper may have given their labels. */
export class Selection {
  private constructor(
    private readonly prometheus: Prometheus,
    private readonly alternatives: readonly Matchers[],
  ) {}

  static ofNamespaces(prometheus: Prometheus, namespaces: readonly string[]): Selection {
    return new Selection(prometheus, [
      { exported_namespace: '', namespace: namespaces },
      { exported_namespace: namespaces },
    ]);
  }

  /** It may take in a pod's namesake in another of these namespaces. */
  static ofPods(prometheus: Prometheus, pods: readonly PodName[], mayBeExported: boolean): Selection {
    const namespaces = [...new Set(pods.map(({ namespace }) => namespace))];
    const names = [...new Set(pods.map(({ name }) => name))];
    const exported: Matchers[] = [
      { exported_namespace: namespaces, exported_pod: '', pod: names },
      { exported_namespace: namespaces, exported_pod: names },
    ];
    const plain = { exported_namespace: '', namespace: namespaces, pod: names };
    return new Selection(prometheus, [plain, ...(mayBeExported ? exported : [])]);
  }

  /** `around` is given each selector, as a range function has to be. */
  of(metric: string, matchers: Matchers = {}, around = (selector: string) => selector): string {
    return this.alternatives.map((some) => around(this.prometheus.selector(metric, some, matchers))).join(' or ');
  }
}
