import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { Command } from 'commander';
import { counted, messageOf, UserError } from '@bayplan/cluster';
import { databaseLocation, databaseUrlOption, dataDirOption } from '../database-options';
import { withProgress } from '../output/progress';

export const exportCommand = (): Command =>
  new Command('export')
    .description('write the whole history to a file, as a backup or to move it to another database')
    .argument('<file>', 'where to write it, such as history.jsonl.gz; - is standard output')
    .addOption(dataDirOption())
    .addOption(databaseUrlOption())
    .action(exportTo);

/** An export that fails must not destroy an earlier one of the same name. */
async function replaceFile<T>(file: string, write: (output: Writable) => Promise<T>): Promise<T> {
  const cannotWrite = (error: unknown) => Promise.reject(new UserError(`Cannot write ${file}: ${messageOf(error)}`));
  const existing = await stat(file).catch(() => undefined);
  if (existing && !existing.isFile()) throw new UserError(`${file} is not a regular file. For a pipe, give "-".`);
  const target = existing ? await realpath(file) : file;
  const partial = `${target}.${process.pid}.partial`;
  const handle = await open(partial, 'wx', 0o600).catch(cannotWrite);
  try {
    const result = await write(handle.createWriteStream({ flush: true }));
    await rename(partial, target).catch(cannotWrite);
    return result;
  } finally {
    await handle.close();
    await rm(partial, { force: true });
  }
}

async function exportTo(file: string, _options: unknown, command: Command): Promise<void> {
  if (file === '-' && process.stdout.isTTY)
    throw new UserError('The export is compressed: redirect it, or name a file.');
  const location = databaseLocation(command);
  const { exportHistory } = await import('@bayplan/history');
  const { clusters, rows } = await withProgress('Exporting', (show) => {
    const write = (output: Writable) => exportHistory(location, output, (done) => show(counted(done, 'row')));
    return file === '-' ? write(process.stdout) : replaceFile(file, write);
  });
  console.error(`Exported ${counted(clusters, 'cluster')} in ${counted(rows, 'row')}.`);
}
