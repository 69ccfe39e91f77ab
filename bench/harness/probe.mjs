// Loaded into the server with --import. It tells the benchmarks, over loopback, what only the process itself can see.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Session } from 'node:inspector/promises';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';

const RESOLUTION_MS = 5;

function listen(port) {
  const delays = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  // The histogram holds the times between ticks of its timer.
  const lateMs = (nanoseconds) => Math.max(0, nanoseconds / 1e6 - RESOLUTION_MS);
  const session = new Session();
  session.connect();
  delays.enable();

  const actions = {
    async begin(profile) {
      if (profile) await session.post('Profiler.enable').then(() => session.post('Profiler.start'));
      setTimeout(() => delays.reset(), 2 * RESOLUTION_MS);
    },
    async end(profile) {
      if (profile) writeFileSync(profile, JSON.stringify((await session.post('Profiler.stop')).profile));
    },
    collect: () => session.post('HeapProfiler.collectGarbage'),
    read() {},
  };
  const read = () => {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const { rss, heapUsed } = process.memoryUsage();
    return {
      cpuMs: (userCPUTime + systemCPUTime) / 1000,
      residentBytes: rss,
      peakBytes: maxRSS * 1024,
      heapBytes: heapUsed,
      delayP99Ms: lateMs(delays.percentile(99)),
      delayMaxMs: lateMs(delays.max),
    };
  };
  createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://probe');
    const before = pathname === '/end' && read();
    await actions[pathname.slice(1)](searchParams.get('profile'));
    response.setHeader('connection', 'close').end(JSON.stringify(before || read()));
  })
    .listen(port, '127.0.0.1')
    .unref();
}

if (isMainThread) listen(Number(process.env.BENCH_PROBE_PORT));
