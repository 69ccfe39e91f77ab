import { type ChildProcessWithoutNullStreams, spawn, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { reapAtExit } from './reaper';

const LOG_LINES_KEPT = 5000;

export interface Exit {
  status: number | null;
  signal: NodeJS.Signals | null;
}

export interface Outcome extends Exit {
  stdout: string;
  stderr: string;
}

export interface RunOptions extends SpawnOptionsWithoutStdio {
  stdin?: string | Uint8Array;
}

interface DaemonOptions extends SpawnOptionsWithoutStdio {
  onLine?: (line: string) => void;
}

function spawnReaped(file: string, args: string[], options: SpawnOptionsWithoutStdio) {
  const child = spawn(file, args, options);
  const signal = typeof options.killSignal === 'string' ? options.killSignal : 'SIGKILL';
  if (child.pid !== undefined) child.once('exit', reapAtExit({ pid: child.pid, signal }));
  return child;
}

async function closed(child: ChildProcessWithoutNullStreams): Promise<Exit> {
  await once(child, 'close');
  return { status: child.exitCode, signal: child.signalCode };
}

/** Runs a program to its end. A status other than 0 is an outcome, not an error. */
export async function runProgram(
  file: string,
  args: string[],
  { stdin, ...options }: RunOptions = {},
): Promise<Outcome> {
  const child = spawnReaped(file, args, { timeout: 120_000, killSignal: 'SIGKILL', ...options });
  // A program may exit without reading its input.
  child.stdin.on('error', () => {}).end(stdin);
  const [exit, stdout, stderr] = await Promise.all([closed(child), buffer(child.stdout), buffer(child.stderr)]);
  return { ...exit, stdout: stdout.toString(), stderr: stderr.toString() };
}

/** The standard output of a program that has to succeed. */
export async function outputOf(file: string, args: string[], options?: RunOptions): Promise<string> {
  const { status, signal, stdout, stderr } = await runProgram(file, args, options);
  if (status !== 0)
    throw new Error(`${basename(file)} ${args.join(' ')} ended with ${status ?? signal}:\n${stderr}${stdout}`);
  return stdout;
}

/** A program that runs until it is stopped, and never longer than this process. */
export class Daemon {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: string[] = [];
  readonly #ended = new AbortController();
  readonly exited: Promise<Exit>;
  /** Pass it to `until`: the wait then fails at once, with the log, if the program ends. */
  readonly signal = this.#ended.signal;

  constructor(name: string, file: string, args: string[], { onLine, ...options }: DaemonOptions = {}) {
    this.#child = spawnReaped(file, args, options);
    this.#child.stdin.end();
    for (const input of [this.#child.stdout, this.#child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        if (this.#lines.push(line) > 2 * LOG_LINES_KEPT) this.#lines.splice(0, LOG_LINES_KEPT);
        onLine?.(line);
      });
    }
    this.exited = closed(this.#child).then((exit) => {
      const tail = this.#lines.slice(-40).join('\n');
      this.#ended.abort(new Error(`${name} ended with ${exit.status ?? exit.signal}. Its log ends:\n${tail}`));
      return exit;
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** The latest lines of standard output and standard error. */
  get log(): string {
    return this.#lines.join('\n');
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<Exit> {
    this.#child.kill(signal);
    return this.exited;
  }
}
