import { isDeepStrictEqual } from 'node:util';
import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { carriedTo, takenBy, toldTo, type AlertRecord } from '../model/alert';

type Labels = AlertRecord['labels'];

/**
 * The alert, with the labels that each Alertmanager is to know it by. They are its identity there, so they stay as
 * they are from when that receiver is told of it until it has taken the resolution.
 */
export function withCarriedLabels(
  alert: AlertRecord,
  receivers: readonly ReceiverConfig[],
  labelsNow: () => Labels,
): AlertRecord {
  const entries = receivers.flatMap((receiver) => {
    if (receiver.type !== 'alertmanager') return [];
    const { name, labels: keys = [] } = receiver;
    const isKnown = (toldTo(alert, name) ?? takenBy(alert, name)) !== undefined;
    const labels = isKnown
      ? Object.entries(carriedTo(alert, name))
      : Object.entries(keys.length > 0 ? labelsNow() : {}).filter(([key]) => keys.includes(key));
    return labels.length > 0 ? [{ receiver: name, labels: Object.fromEntries(labels) }] : [];
  });
  const carried = entries.length > 0 ? entries : undefined;
  return isDeepStrictEqual(carried, alert.carried) ? alert : { ...alert, carried };
}
