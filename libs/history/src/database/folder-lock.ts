import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmod, mkdtemp, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, UserError } from '@bayplan/common';

// The lock is a listening socket, which the kernel closes however its process ends. Unlike a file with a process ID,
// it means the same in every container that mounts the folder.

const SOCKET_NAME = /^lock-[0-9a-f]{8}$/;
const MAX_FOLDER_BYTES = 85; // A socket's whole path may have 103.
const HAS_PIPES = process.platform === 'win32';

export interface FolderLock {
  /** From now on, this is given each connection to the lock. Only the holder's account, and root, can send on one. */
  readonly receive: (listener: (visitor: Socket) => void) => void;
  readonly unlock: () => Promise<void>;
}

const inUse = (folder: string) =>
  new UserError(
    `Another Bayplan process is using ${folder}. The embedded database admits one at a time: stop the other, or choose another --data-dir.`,
  );

async function listen(path: string) {
  let receiver = (visitor: Socket): void => void visitor.destroy();
  const server = createServer((visitor) => receiver(visitor)).unref();
  await once(server.listen(path), 'listening');
  // Others can only read from a named pipe. Where a file system keeps no mode for a socket, it is only a lock.
  const isPrivate =
    HAS_PIPES ||
    (await chmod(path, 0o600).then(
      () => true,
      () => false,
    ));
  const receive: FolderLock['receive'] = (listener) => {
    if (isPrivate) receiver = listener;
  };
  return { server, receive };
}

/** Undefined where nothing listens. */
async function connectTo(path: string): Promise<Socket | undefined> {
  // A later error shows when the socket is read.
  const socket = connect(path).on('error', () => {});
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED' || codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

const isListening = (path: string): Promise<boolean> =>
  connectTo(path).then(
    (socket) => socket?.destroy() !== undefined,
    () => true,
  );

async function withShortPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return use(folder);
  const links = await mkdtemp(join(tmpdir(), 'bayplan-'));
  try {
    await symlink(folder, join(links, 'd'));
    return await use(join(links, 'd'));
  } finally {
    await rm(links, { recursive: true });
  }
}

const socketsIn = async (folder: string) => (await readdir(folder)).filter((name) => SOCKET_NAME.test(name));

/** Each contender listens before it looks for others, so of two that race at least one sees the other. */
function lockWithSocket(folder: string): Promise<FolderLock> {
  return withShortPath(folder, async (path) => {
    const own = `lock-${randomBytes(4).toString('hex')}`;
    const { server, receive } = await listen(join(path, own));
    const unlock = async () => {
      server.close();
      await rm(join(folder, own), { force: true });
    };
    for (const name of await socketsIn(path)) {
      if (name === own) continue;
      if (await isListening(join(path, name))) {
        await unlock();
        throw inUse(folder);
      }
      await rm(join(path, name), { force: true });
    }
    return { receive, unlock };
  });
}

const pipeOf = (folder: string) =>
  `\\\\.\\pipe\\bayplan-${createHash('sha256').update(folder.toLowerCase()).digest('hex')}`;

async function lockWithNamedPipe(folder: string): Promise<FolderLock> {
  const { server, receive } = await listen(pipeOf(folder)).catch(() => Promise.reject(inUse(folder)));
  return { receive, unlock: () => new Promise((resolve) => server.close(() => resolve())) };
}

/** PGlite takes no lock itself, and two processes would silently corrupt its files. */
export async function lockFolder(folder: string): Promise<FolderLock> {
  return (HAS_PIPES ? lockWithNamedPipe : lockWithSocket)(await realpath(folder));
}

/** A connection to the process that holds the lock, if one does. */
export async function visitHolder(given: string): Promise<Socket | undefined> {
  const folder = await realpath(given);
  const visit = (path: string) =>
    connectTo(path).catch((error: unknown) => {
      if (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM') throw error;
      throw new UserError(`Another account's Bayplan is using ${folder}. Run this as that account, or as root.`);
    });
  if (HAS_PIPES) return visit(pipeOf(folder));
  return withShortPath(folder, async (path) => {
    for (const name of await socketsIn(path)) {
      const holder = await visit(join(path, name));
      if (holder) return holder;
    }
    return undefined;
  });
}
