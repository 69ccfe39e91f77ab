import { pathToFileURL } from 'node:url';

/** Runs a Node program in this very process, so that signals, the terminal and the exit status are its own. */
export async function handOver(program, ...args) {
  process.argv = [process.execPath, program, ...args, ...process.argv.slice(2)];
  await import(pathToFileURL(program).href);
}
