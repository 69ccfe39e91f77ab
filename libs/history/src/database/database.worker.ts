import { parentPort } from 'node:worker_threads';
import { Host, type Request } from './host';

// The driver warns at length of `sslmode=require`, and this thread's standard error is the JSON log.
process.removeAllListeners('warning');

const host = new Host();

parentPort?.on('message', ({ id, request }: { id: number; request: Request }) => {
  void host.answer(request).then((reply) => parentPort?.postMessage({ id, reply }));
});
