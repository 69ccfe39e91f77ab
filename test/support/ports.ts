import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Listens on loopback, and returns the port. */
export async function listen(server: net.Server, port = 0): Promise<number> {
  await once(server.listen(port, LOOPBACK), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/**
 * Seconds pass before a server listens on its port, in which another test's process could be given it too. So the UDP
 * port of the same number is held, as a lock, until this process ends.
 */
async function reserve(port: number): Promise<boolean> {
  const lock = createSocket('udp4').unref();
  try {
    await once(lock.bind(port, LOOPBACK), 'listening');
    return true;
  } catch {
    lock.close();
    return false;
  }
}

/** The port is below the ephemeral range, so no outgoing connection takes it while its server starts or restarts. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(12_000, 32_000);
    if (!(await reserve(port))) continue;
    const server = net.createServer();
    if (await listen(server, port).catch(() => false)) {
      await once(server.close(), 'close');
      return port;
    }
  }
  throw new Error('Found no free port on loopback');
}
