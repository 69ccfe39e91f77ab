import { BY_ZONE } from '../../spread';
import { wideCrowding } from '../crowding';
import type { Rule } from '../rule';

export const zoneColocation: Rule = {
  name: 'zone-colocation',
  workload: (facts, { view }) => wideCrowding(facts, BY_ZONE, view),
};
