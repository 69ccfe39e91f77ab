import { EventEmitter, once } from 'node:events';
import { get } from 'node:http';
import { io } from 'socket.io-client';
import type { Rig } from '../harness/rig';
import { ageOfFirstCreation } from '../synthetic/replacements';

const [CONNECT, EVENT] = [0, 2];

/** Hands each event over as text. Parsing every batch a hundred times would take a core from the server. */
const unparsed = {
  Encoder: class {
    encode = ({ type, data }) => [`${type}${data ? JSON.stringify(data) : ''}`];
  },
  Decoder: class extends EventEmitter {
    add(frame: string): void {
      const type = Number(frame[0]);
      const data = type === EVENT ? ['frame', frame] : type === CONNECT ? JSON.parse(frame.slice(1)) : undefined;
      this.emit('decoded', { type, nsp: '/', data });
    }

    destroy(): void {}
  },
};

/** Clients of the feed that take every change, and a bare watch of the same pods. Each times the oldest creation in a message. */
export async function listen({ server, api }: Rig, clients: number) {
  const heard = { feedMs: [] as number[], watchMs: [] as number[], resyncs: 0 };
  const note = (ages: number[], text: string) => {
    const age = ageOfFirstCreation(text);
    if (age !== undefined) ages.push(age);
  };
  const options = { path: '/api/v1/feed', transports: ['websocket'], forceNew: true, parser: unparsed };
  const auth = { cluster: (await server.cluster()).name };
  const sockets = [];
  while (sockets.length < clients) {
    const socket = io(server.url, { ...options, auth });
    await once(socket, 'frame', { signal: AbortSignal.timeout(60_000) });
    socket.on('frame', (frame: string) =>
      frame.startsWith(`${EVENT}["sync"`) ? heard.resyncs++ : note(heard.feedMs, frame),
    );
    sockets.push(socket);
  }
  const watch = get(`${api.url}/api/v1/pods?watch=true`, (response) => {
    response.setEncoding('utf8').on('data', (text: string) => note(heard.watchMs, text));
    response.on('error', () => {});
  });
  return {
    feedMsSoFar: () => [...heard.feedMs],
    stop() {
      watch.destroy();
      for (const socket of sockets) socket.close();
      return heard;
    },
  };
}
