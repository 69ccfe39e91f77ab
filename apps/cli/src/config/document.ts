import { readFile } from 'node:fs/promises';
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
  type Document,
  type ErrorCode,
} from 'yaml';
import { messageOf, UserError } from '@bayplan/common';
import { decodeText } from '../text-file';
import type { Path } from './keys';

const QUOTE_IT = 'Put a value in quotes if it has ": " or begins with punctuation';

/** The parser's own messages may quote the text, which may be a secret. */
const SYNTAX_FAULTS: Partial<Record<ErrorCode, string>> = {
  BAD_INDENT: 'The indentation is wrong, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: `The indentation is wrong. ${QUOTE_IT}`,
  DUPLICATE_KEY: 'This key is given twice',
  MISSING_CHAR: 'A quote, a comma, a colon or a dash is missing',
  MULTILINE_IMPLICIT_KEY: 'A key lacks its colon, or the space after it',
  TAB_AS_INDENT: 'YAML is indented with spaces, and this is a tab',
  UNEXPECTED_TOKEN: 'This is not valid YAML. Check the indentation, and write "${NAME}" in quotes inside { } or [ ]',
};

const READ_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

export async function readConfigText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    throw new UserError(`Cannot read the configuration ${file}: ${READ_FAULTS[error.code ?? ''] ?? messageOf(error)}`);
  });
  return decodeText(bytes);
}

const isEmpty = ({ contents }: Document) => contents === null || (isScalar(contents) && contents.value === null);

/** A YAML or JSON file that knows the line of each key. */
export class ConfigDocument {
  private constructor(
    readonly file: string,
    /** Undefined where the file holds nothing but comments. */
    readonly value: unknown,
    private readonly document: Document | undefined,
    private readonly lines: LineCounter,
  ) {}

  static parse(file: string, text: string): ConfigDocument {
    const lines = new LineCounter();
    const documents = parseAllDocuments(text, { lineCounter: lines, merge: true, logLevel: 'silent' });
    const refuse = (offset = 0, why: string) => new UserError(`${file}:${lines.linePos(offset).line}: ${why}`);

    const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
    if (fault) throw refuse(fault.pos[0], SYNTAX_FAULTS[fault.code] ?? `This is not valid YAML. ${QUOTE_IT}`);
    const [document, second] = documents.filter((each) => !isEmpty(each));
    if (second) throw refuse(second.range[0], 'Expected one YAML document, and a second begins here');
    if (!document) return new ConfigDocument(file, undefined, undefined, lines);
    visit(document, {
      Alias(_, alias) {
        if (!alias.resolve(document)) throw refuse(alias.range?.[0], `This alias has no anchor. ${QUOTE_IT}`);
      },
    });
    try {
      // Through JSON, so that each use of an anchor is a copy, and one that contains itself is refused.
      return new ConfigDocument(file, JSON.parse(JSON.stringify(document.toJS())), document, lines);
    } catch {
      throw refuse(document.range[0], 'Its aliases and merge keys cannot be expanded');
    }
  }

  /** Of the key itself, or of the nearest one above it that the file has. */
  lineOf(path: Path): number {
    let node: unknown = this.document?.contents;
    let offset = this.document?.contents?.range?.[0] ?? 0;
    for (const part of path) {
      if (isAlias(node) && this.document) node = node.resolve(this.document);
      const pair = isMap(node) ? node.items.find(({ key }) => String(key) === part) : undefined;
      node = isSeq(node) ? node.get(part, true) : pair?.value;
      const marker = pair?.key ?? node;
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
    }
    return this.lines.linePos(offset).line;
  }
}
