import { isatty } from 'node:tty';

const STDERR = 2;

/** Replaces the last handler. Without one, a container's first process would ignore the signals. */
export function onStopSignal(stop: () => void): void {
  for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal).on(signal, stop);
}

/** A terminal that closes sends SIGHUP too. If the log went there, the process stops instead of staying behind unseen. */
export function onReloadSignal(reload: () => void): void {
  const logsToTerminal = isatty(STDERR);
  process.on('SIGHUP', () => {
    if (!logsToTerminal || isatty(STDERR)) return reload();
    process.stderr.on('error', () => {});
    // Node.js aborts where it exits by itself and cannot restore the terminal.
    process.once('exit', () => process.removeAllListeners('SIGHUP').kill(process.pid, 'SIGHUP'));
    process.emit('SIGTERM', 'SIGTERM');
  });
}
