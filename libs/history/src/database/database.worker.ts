import { parentPort } from 'node:worker_threads';
import { Host, type Request } from './host';

const host = new Host();

parentPort?.on('message', ({ id, request }: { id: number; request: Request }) => {
  void host.answer(request).then((reply) => parentPort?.postMessage({ id, reply }));
});
