import type { ClusterInfoRecord } from './cluster-info';
import type { ConfiguredPoolRecord, PastNodeRecord, PriceListRecord } from './own-records';
import { LISTED_KINDS, type ListedKind, type ListedRecords } from './registry';

export interface RecordsByKind extends ListedRecords {
  ClusterInfo: ClusterInfoRecord;
  ConfiguredPool: ConfiguredPoolRecord;
  PastNode: PastNodeRecord;
  PriceList: PriceListRecord;
}
export type Kind = keyof RecordsByKind;

export type ClusterRecord = RecordsByKind[Kind];

const OWN_KINDS: readonly Kind[] = ['ClusterInfo', 'ConfiguredPool', 'PastNode', 'PriceList'];

/** In the order of the registry, after the records that Bayplan makes itself. */
export const KINDS: readonly Kind[] = [...OWN_KINDS, ...LISTED_KINDS];

export const isListedKind = (kind: Kind): kind is ListedKind => !OWN_KINDS.includes(kind);
