// Loaded into a server with --import. SIGUSR2 steps its clock back an hour, and SIGHUP ends its worker threads.
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const trueNow = Date.now;
  const workers = [];
  let behindMs = 0;
  Date.now = () => trueNow() - behindMs;
  process.on('SIGUSR2', () => (behindMs += 3_600_000));
  process.on('worker', (worker) => workers.push(worker));
  process.on('SIGHUP', () => workers.splice(0).forEach((worker) => void worker.terminate()));
} else {
  // The embedded database's checkpoints, which a full disk turns into crashes, then come within the time of a test.
  const trueSetInterval = setInterval;
  globalThis.setInterval = (task, ms) => trueSetInterval(task, Math.min(ms, 2000));
}
