import { listed } from '@bayplan/format';
import { groupBy } from '@bayplan/common';
import { causeOf, statusOf } from '../client/faults';
import {
  clusterInfo,
  DESCRIPTORS,
  kindsShownBy,
  LISTED_KINDS,
  WATCHED_KINDS,
  type ClusterInfoRecord,
  type NodeRecord,
  type PlacementEvent,
  type WatchedKind,
} from '@bayplan/cluster';
import type { ResourceApi } from './resource-api';

const FORBIDDEN = 'forbidden';

/** The RBAC rules that allow these kinds, in YAML that can be pasted into a ClusterRole. */
export const rulesFor = (kinds: readonly WatchedKind[]): string =>
  [...groupBy(kinds, (kind) => (DESCRIPTORS[kind].only ? kind : DESCRIPTORS[kind].group)).values()]
    .map((members) => {
      const descriptors = members.map((kind) => DESCRIPTORS[kind]);
      const [group, only] = [descriptors[0]?.group, descriptors[0]?.only];
      const resources = descriptors.map(({ plural }) => plural).join(', ');
      const names = only ? ` resourceNames: [${only.names.join(', ')}],` : '';
      return `{apiGroups: [${group || '""'}], resources: [${resources}],${names} verbs: [list, watch]}`;
    })
    .join(', ');

export function whyUnread(error: unknown): string {
  if (statusOf(error) === 403) return FORBIDDEN;
  return statusOf(error) === 404 ? 'not served by this cluster' : causeOf(error);
}

/** The kinds that cannot be read, and which of them the user is told about. */
export class UnreadKinds {
  readonly #causes = new Map<ResourceApi, string>();
  /** A sign is remembered, since cluster-autoscaler's come and go. */
  readonly #shown = new Set<WatchedKind>();

  /** Without a cause where it can be read. */
  set(api: ResourceApi, cause: string | undefined): void {
    if (cause === undefined) this.#causes.delete(api);
    else this.#causes.set(api, cause);
  }

  noteSign(sign: NodeRecord | PlacementEvent): void {
    for (const kind of kindsShownBy(sign)) this.#shown.add(kind);
  }

  info(version: string | undefined): ClusterInfoRecord {
    const told = LISTED_KINDS.filter((kind) => this.#causeToTell(kind));
    return clusterInfo(version, told, { readKinds: LISTED_KINDS.filter((kind) => !this.#causeOf(kind)) });
  }

  /** One for each cause, which names the kinds and the features that lack them. */
  warnings(): string[] {
    return [...groupBy(WATCHED_KINDS, (kind) => this.#causeToTell(kind))].map(([cause, kinds]) => {
      const resources = listed(
        kinds.map((kind) => DESCRIPTORS[kind].plural),
        Infinity,
      );
      const features = new Set(kinds.map((kind) => DESCRIPTORS[kind].neededFor));
      const remedy = cause === FORBIDDEN ? ` Add to the rules of Bayplan's ClusterRole: ${rulesFor(kinds)}` : '';
      return `Cannot read ${resources} (${cause}). Degraded: ${[...features].join('; ')}.${remedy}`;
    });
  }

  #causeOf(kind: WatchedKind): string | undefined {
    return [...this.#causes].find(([api]) => api.kind === kind)?.[1];
  }

  /** Custom resources are unread only where they are installed, which is sign enough. Every cluster has ConfigMaps. */
  #causeToTell(kind: WatchedKind): string | undefined {
    return kind === 'ConfigMap' && !this.#shown.has(kind) ? undefined : this.#causeOf(kind);
  }
}

export const describeFailure = (kind: WatchedKind, error: unknown): string =>
  `cannot read ${DESCRIPTORS[kind].plural}: ${causeOf(error)}`;
