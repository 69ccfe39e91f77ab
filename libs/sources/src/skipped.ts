const MOST_REPORTED = 10;

/** Reports each odd object once, and no more than a few: a fault that many objects share must not flood the log. */
export function skippedReporter(warn: (message: string) => void): (problem: string) => void {
  const reported = new Set<string>();
  return (problem) => {
    if (reported.size > MOST_REPORTED || reported.has(problem)) return;
    reported.add(problem);
    warn(reported.size > MOST_REPORTED ? 'More objects were skipped, and are not listed.' : `Skipped ${problem}.`);
  };
}
