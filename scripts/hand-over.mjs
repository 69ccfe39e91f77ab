import { pathToFileURL } from 'node:url';

/** npm passes signals only to the shell that it starts scripts in, and Debian's dies of them without passing them on. */
function stopWithParent() {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 250).unref();
}

/** Runs a Node program in this very process, so that signals, the terminal and the exit status are its own. */
export async function handOver(program, ...args) {
  if (process.env.npm_lifecycle_event) stopWithParent();
  process.argv = [process.execPath, program, ...args, ...process.argv.slice(2)];
  await import(pathToFileURL(program).href);
}
