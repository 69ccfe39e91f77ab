import { HOSTNAME_LABEL, ZONE_LABEL } from '@bayplan/cluster';
import { agree, counted, formatCount, listed, namedNodes } from '@bayplan/format';

/** "Both replicas", "All 5 replicas", "4 of 5 replicas". */
export function someOf(count: number, total: number, noun = 'replica'): string {
  if (count < total) return `${formatCount(count)} of ${counted(total, noun)}`;
  return total === 1 ? `The only ${noun}` : total === 2 ? `Both ${noun}s` : `All ${counted(total, noun)}`;
}

/** "node", "zone", or "example.com/rack domain". */
export const domainNoun = (topologyKey: string): string =>
  topologyKey === HOSTNAME_LABEL ? 'node' : topologyKey === ZONE_LABEL ? 'zone' : `${topologyKey} domain`;

/** "node-a", "zone a", "zones a and b", or "example.com/rack=r1". */
export function domainName(topologyKey: string, ...domains: string[]): string {
  if (topologyKey === HOSTNAME_LABEL) return namedNodes(domains);
  if (topologyKey !== ZONE_LABEL) return `${topologyKey}=${listed(domains)}`;
  return domains.every((domain) => domain.includes('zone'))
    ? listed(domains)
    : `${agree(domains.length, 'zone', 'zones')} ${listed(domains)}`;
}

/** "on node-a", "in zone a". */
export const inDomain = (topologyKey: string, domain: string): string =>
  `${topologyKey === HOSTNAME_LABEL ? 'on' : 'in'} ${domainName(topologyKey, domain)}`;
