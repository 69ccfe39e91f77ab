import { counted } from '@bayplan/cluster';
import { BY_NODE, BY_ZONE } from '../spread';

/** "Both replicas", "All 5 replicas", "4 of 5 replicas". */
export function someOf(count: number, total: number, noun = 'replica'): string {
  if (count < total) return `${count.toLocaleString('en-US')} of ${counted(total, noun)}`;
  return total === 1 ? `The only ${noun}` : total === 2 ? `Both ${noun}s` : `All ${counted(total, noun)}`;
}

/** The word that agrees with a count. */
export const agree = (count: number, singular: string, plural: string): string => (count === 1 ? singular : plural);

/** "node", "zone", or "example.com/rack domain". */
export const domainNoun = (topologyKey: string): string =>
  topologyKey === BY_NODE.key ? 'node' : topologyKey === BY_ZONE.key ? 'zone' : `${topologyKey} domain`;

/** "node-a", "zone a", or "example.com/rack=r1". */
export const domainName = (topologyKey: string, domain: string): string =>
  topologyKey === BY_NODE.key ? domain : topologyKey === BY_ZONE.key ? `zone ${domain}` : `${topologyKey}=${domain}`;

/** "on node-a", "in zone a". */
export const inDomain = (topologyKey: string, domain: string): string =>
  `${topologyKey === BY_NODE.key ? 'on' : 'in'} ${domainName(topologyKey, domain)}`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
