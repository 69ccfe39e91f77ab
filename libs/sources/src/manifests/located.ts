import { isFields, type Fields } from '@bayplan/cluster';
import { UserError, type Work } from '@bayplan/common';
import { listed } from '@bayplan/format';
import { RENDER_FIRST, requireRendered, templateLineIn } from './unrendered';
import { SourceDocument } from './positions';
import { ManifestReader } from './reader';

export interface ManifestFile {
  readonly name: string;
  readonly text: string;
  /** It was found in a folder and not named, so it may be no manifest at all. */
  readonly wasFound?: boolean;
}

export interface LocatedObject {
  readonly object: Fields;
  readonly file: string;
  /** The chart's template, from Helm's `# Source:` comment. */
  readonly template: string | undefined;
  /** Of a field such as `spec.template.spec.containers[0]`, or of the nearest above it that is written. */
  lineOf(field: string): number;
}

const HELM_SOURCE = /^# Source: (\S.{0,500})$/;
const NO_CONTENT = /^(?:\s*(?:#|$)|---\s*$)/;
/** Text that is copied from a web page may have one in an indent, or after a key. */
const PASTED_SPACE = /^[ -]*(?:[\w./-]+:)?\u00a0/;
const NAMES_A_KIND = /^[\s{["-]*apiVersion"?\s*:|"apiVersion"\s*:/m;

/** Some releases of Helm print this before the manifests of a chart from a registry. */
const isPullReport = (value: unknown) =>
  isFields(value) && Object.keys(value).every((key) => key === 'Pulled' || key === 'Digest');

/** Among the comments that lead up to a document's first field. */
function templateOf(lines: readonly string[], firstLine: number): string | undefined {
  let index = firstLine - 1;
  while (NO_CONTENT.test(lines[index] ?? 'end')) index++;
  while (NO_CONTENT.test(lines[--index] ?? 'start')) {
    const source = HELM_SOURCE.exec(lines[index]?.trimEnd() ?? '')?.[1];
    if (source) return source;
  }
  return undefined;
}

function* readFile(reader: ManifestReader, { name, text }: ManifestFile): Work<LocatedObject[]> {
  const lines = text.split('\n');
  const located: LocatedObject[] = [];
  let document = new SourceDocument(lines, 1);
  let [position, template]: [number, string?] = [0];
  const sink = {
    begin(line: number) {
      document.endsBefore(line);
      [document, position] = [new SourceDocument(lines, line), 0];
    },
    object(object: Fields) {
      const [own, index] = [document, position++];
      if (index === 0) template = templateOf(lines, own.firstLine);
      requireRendered(object, (field) => `${name}, line ${own.lineOf(index, field)}`);
      located.push({ object, file: name, template, lineOf: (field) => own.lineOf(index, field) });
    },
    other(value: unknown) {
      if (isPullReport(value)) return;
      throw new UserError(
        `${name}, line ${document.lineOf(position, '')}: this is not a Kubernetes object with an apiVersion and a kind.`,
      );
    },
  };
  try {
    yield* reader.read(text, name, sink);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const line = templateLineIn(lines, document.firstLine);
    if (line !== undefined) throw new UserError(`${name}, line ${line}: ${RENDER_FIRST}`);
    const pasted = lines.findIndex((each, index) => index >= document.firstLine - 1 && PASTED_SPACE.test(each)) + 1;
    throw pasted ? new UserError(`${error.message} Line ${pasted} has a non-breaking space.`) : error;
  }
  return located;
}

/** The objects of several files, each with its place. Input without any is refused: whatever made it has failed. */
export function* readLocated(files: readonly ManifestFile[]): Work<{ located: LocatedObject[]; passedOver: string[] }> {
  const reader = new ManifestReader();
  const [located, passedOver]: [LocatedObject[][], string[]] = [[], []];
  for (const file of files) {
    const text = file.text.replace(/^\ufeff/, '').replaceAll(/\r\n?/g, '\n');
    if (file.wasFound && !NAMES_A_KIND.test(text)) passedOver.push(file.name);
    else if (text.includes('\0'))
      throw new UserError(`${file.name} is not text, or is UTF-16 without a byte order mark.`);
    else if (text.trim()) located.push(yield* readFile(reader, { ...file, text }));
    else throw new UserError(`${file.name} is empty. Did the command that renders the manifests fail?`);
  }
  if (located.some((objects) => objects.length > 0)) return { located: located.flat(), passedOver };
  throw new UserError(`There is no Kubernetes object in ${listed(files.map(({ name }) => name))}.`);
}
