import type { IncomingMessage } from 'node:http';
import { BlockList, isIPv6 } from 'node:net';
import type { AccessConfig } from '@bayplan/api/access';
import { callerWith, everywhere } from './grants';
import { memberOf, type Member } from './membership';

const familyOf = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');

/** Proxies send names in UTF-8, and Node.js reads headers as Latin-1. */
const asUtf8 = (value: string) => Buffer.from(value, 'latin1').toString();

/** A single sign-on proxy, known by the address of its connection and never by a header. */
export class TrustedProxy {
  readonly #addresses = new BlockList();

  constructor(
    private readonly config: NonNullable<AccessConfig['proxy']>,
    private readonly groups?: AccessConfig['groups'],
  ) {
    for (const range of config.addresses) {
      const [address = '', prefix] = range.split('/');
      if (prefix) this.#addresses.addSubnet(address, Number(prefix), familyOf(address));
      else this.#addresses.addAddress(address, familyOf(address));
    }
  }

  callerOf({ socket: { remoteAddress }, headersDistinct }: IncomingMessage): Member | undefined {
    if (!remoteAddress || !this.#addresses.check(remoteAddress, familyOf(remoteAddress))) return undefined;
    const { userHeader, groupsHeader, operatorUsers, operatorGroups } = this.config;
    // Two values mean that the proxy added to the client's own header instead of replacing it.
    const [name, another] = headersDistinct[userHeader]?.map(asUtf8) ?? [];
    if (!name || another !== undefined) return undefined;
    const groups = (headersDistinct[groupsHeader] ?? [])
      .flatMap((list) => asUtf8(list).split(','))
      .map((group) => group.trim())
      .filter(Boolean);
    const operates = operatorUsers.includes(name) || operatorGroups.some((group) => groups.includes(group));
    if (operates) return callerWith(name, 'proxy', [everywhere('operator')]);
    if (!this.groups) return callerWith(name, 'proxy', [everywhere('viewer')]);
    return memberOf(name, 'proxy', { groups, groupCount: groups.length }, this.groups);
  }
}
