import { eraseProgress, printable } from './terminal';

const QUIET_AT_FIRST_MS = 500;
const REDRAW_MS = 100;

/** Shows one line of progress on a terminal while the task runs, and nothing anywhere else. */
export async function withProgress<T>(title: string, task: (show: (detail: string) => void) => Promise<T>): Promise<T> {
  let due = performance.now() + QUIET_AT_FIRST_MS;
  const show = (detail: string) => {
    if (!process.stderr.isTTY || performance.now() < due) return;
    due = performance.now() + REDRAW_MS;
    eraseProgress();
    process.stderr.write(printable(`${title}: ${detail}`).slice(0, process.stderr.columns - 1));
  };
  try {
    return await task(show);
  } finally {
    eraseProgress();
  }
}
