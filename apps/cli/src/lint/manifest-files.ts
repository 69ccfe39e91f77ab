import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { MAX_LINT_FILES, type LintRequest } from '@bayplan/api/lint';
import { compareText, messageOf, UserError } from '@bayplan/common';
import { counted } from '@bayplan/format';
import { decodeText } from '../text-file';

export const STANDARD_INPUT = 'standard input';

const MAX_MIB = 50;
const MANIFEST = /\.(?:ya?ml|json)$/i;
const HIDDEN = /^(?:\.|node_modules$|__MACOSX$)/;
const KUSTOMIZATION = /^(?:kustomization\.ya?ml|Kustomization)$/;
/** With any other field, what is applied differs from the files. */
const CHANGES_OBJECTS = /^(?!(?:apiVersion|kind|metadata|resources):)[A-Za-z]+:/m;

/** Reads files, folders and standard input, and stops as soon as they pass a limit. */
class ManifestFiles {
  readonly files: LintRequest['files'] = [];
  readonly #seen = new Set<string>();
  #bytes = 0;

  async readStream(name: string, stream: AsyncIterable<Buffer>, wasFound: boolean): Promise<void> {
    const chunks: Buffer[] = [];
    for await (const chunk of stream) {
      this.#bytes += chunk.length;
      if (this.#bytes > MAX_MIB * 2 ** 20)
        throw new UserError(`Too large to judge: more than ${MAX_MIB} MiB of manifests.`);
      chunks.push(chunk);
    }
    const text = decodeText(Buffer.concat(chunks));
    if (KUSTOMIZATION.test(basename(name))) {
      if (wasFound && !CHANGES_OBJECTS.test(text)) return;
      throw new UserError(
        `${dirname(name)} is a kustomization. Render it first: kubectl kustomize DIR | bayplan lint -`,
      );
    }
    if (this.files.push({ name, text, wasFound }) > MAX_LINT_FILES)
      throw new UserError(`Too large to judge: more than ${counted(MAX_LINT_FILES, 'file')}.`);
  }

  async readPath(path: string, wasFound: boolean): Promise<void> {
    const entry = await stat(path);
    const isWanted = entry.isFile() && (MANIFEST.test(path) || KUSTOMIZATION.test(basename(path)));
    if (wasFound && !isWanted && !entry.isDirectory()) return;
    // A pipe, as the shell makes for <(command), has no real path.
    const real = entry.isFIFO() ? path : await realpath(path);
    if (this.#seen.has(real)) return;
    this.#seen.add(real);
    if (!entry.isDirectory()) return this.readStream(path, createReadStream(path), wasFound);
    const names = (await readdir(path)).filter((name) => !HIDDEN.test(name)).sort(compareText);
    if (names.includes('Chart.yaml'))
      throw new UserError(`${path} is a Helm chart. Render it first: helm template CHART | bayplan lint -`);
    for (const name of names) await this.readPath(join(path, name), true);
  }
}

export async function readManifestFiles(paths: readonly string[]): Promise<LintRequest['files']> {
  const reading = new ManifestFiles();
  for (const path of new Set(paths)) {
    if (path === '-' && process.stdin.isTTY) throw new UserError('Nothing is piped to standard input, which - reads.');
    try {
      await (path === '-' ? reading.readStream(STANDARD_INPUT, process.stdin, false) : reading.readPath(path, false));
    } catch (error) {
      throw error instanceof UserError ? error : new UserError(`Cannot read ${path}: ${messageOf(error)}`);
    }
  }
  if (reading.files.length > 0) return reading.files;
  throw new UserError(`There is no .yaml, .yml or .json file in ${paths.join(' or ')}.`);
}
