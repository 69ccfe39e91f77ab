import type { Rule } from '../rule';
import { domainColocation } from './domain-colocation';
import { nodeColocation } from './node-colocation';
import { zoneColocation } from './zone-colocation';

/** Each has a page in docs/rules. */
export const RULES: readonly Rule[] = [nodeColocation, zoneColocation, domainColocation];

export const RULE_NAMES: readonly string[] = RULES.map(({ name }) => name);
