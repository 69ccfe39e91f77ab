import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

export const LOOPBACK = '127.0.0.1';

const handedOut = new Set<number>();

/** Listens on loopback, and returns the port. */
export async function listen(server: net.Server, port = 0): Promise<number> {
  await once(server.listen(port, LOOPBACK), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/** The port is below the ephemeral range, so no outgoing connection takes it while its server starts or restarts. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(12_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const server = net.createServer();
    if (await listen(server, port).catch(() => false)) {
      await once(server.close(), 'close');
      return port;
    }
  }
  throw new Error('Found no free port on loopback');
}
