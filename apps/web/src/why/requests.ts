import type { Pod } from '@bayplan/api/inventory';

type Amounts = Pod['requested'];

interface WorkingLine {
  readonly label: string;
  readonly note?: string;
  readonly amounts: Amounts;
}

const combine = (a: Amounts, b: Amounts, by: (x: number, y: number) => number): Amounts => ({
  cpuMillis: by(a.cpuMillis, b.cpuMillis),
  memoryBytes: by(a.memoryBytes, b.memoryBytes),
});
const add = (a: Amounts, b: Amounts) => combine(a, b, (x, y) => x + y);

/** The steps from a pod's containers to what the scheduler counts. */
export function workingOf({ containers, podLevelRequests, overhead }: Pod): WorkingLine[] {
  let running: Amounts = { cpuMillis: 0, memoryBytes: 0 };
  let starting = running;
  const lines: WorkingLine[] = containers.map(({ name, role, requested }) => {
    if (role === 'init') starting = combine(starting, add(running, requested), Math.max);
    else running = add(running, requested);
    return { label: name, note: role === 'app' ? undefined : role, amounts: requested };
  });
  if (containers.some(({ role }) => role === 'init')) {
    lines.push(
      { label: 'While starting', note: 'the largest init container, with earlier sidecars', amounts: starting },
      { label: 'While running', note: 'containers and sidecars; the larger line counts', amounts: running },
    );
  }
  if (podLevelRequests)
    lines.push({ label: 'Pod-level requests', note: 'where set, they replace the above', amounts: podLevelRequests });
  if (overhead) lines.push({ label: 'Overhead', note: 'added for its RuntimeClass', amounts: overhead });
  return lines;
}
