import { finish, type Progress, type Work } from '@bayplan/common';
import { formatHowFar } from '@bayplan/format';
import { eraseProgress, printable } from './terminal';

const REDRAW_MS = 100;

/** It is drawn only when there is news: a timer would erase the prompt of a credential plugin. */
function throttledLine(): (text: () => string) => void {
  if (!process.stderr.isTTY) return () => {};
  let due = 0;
  return (text) => {
    if (performance.now() < due) return;
    due = performance.now() + REDRAW_MS;
    eraseProgress();
    process.stderr.write(printable(text()).slice(0, (process.stderr.columns || 80) - 1));
  };
}

/** Shows one line of progress on a terminal while the task runs, and nothing anywhere else. */
export async function withProgress<T>(title: string, task: (show: (detail: string) => void) => Promise<T>): Promise<T> {
  const draw = throttledLine();
  const show = (detail: string) => draw(() => `${title}... ${detail}`);
  try {
    show('');
    return await task(show);
  } finally {
    eraseProgress();
  }
}

/** Shows what work says of itself, or else the title, with the time taken. It draws nothing until it is called. */
export function progressLine(title: string): (progress: Progress | undefined) => void {
  const [draw, startedAt] = [throttledLine(), performance.now()];
  return (progress) =>
    draw(() => {
      const seconds = `${Math.floor((performance.now() - startedAt) / 1000)} s`;
      return `${progress?.doing ?? title}... ${[progress && formatHowFar(progress), seconds].filter(Boolean).join(', ')}`;
    });
}

/** Gives a function that runs one piece of work after another, under one line of progress. */
export function runnerWithProgress(title: string): <T>(work: Work<T>) => T {
  if (!process.stderr.isTTY) return finish;
  const show = progressLine(title);
  let progress: Progress | undefined;
  return (work) => {
    try {
      for (;;) {
        const { done, value } = work.next();
        if (done) return value;
        if (value) progress = value;
        show(progress);
      }
    } finally {
      eraseProgress();
    }
  };
}
