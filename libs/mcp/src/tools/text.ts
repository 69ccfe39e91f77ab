// A tool's answer goes into a model's context, so it is plain, short, and says what it leaves out.
import type { Fix } from '@bayplan/api/findings';
import { counted } from '@bayplan/format';

export const MAX_ANSWER_LENGTH = 10_000;
const MAX_LINE_LENGTH = 1500;
const MAX_CODE_LENGTH = 2500;
const NOTE_LENGTH = 120;

/** What is falsy is left out. */
export type Part = string | false | null | undefined;

const isThere = (part: Part): part is string => Boolean(part);

/** Sentences on one line, so that text from a cluster cannot pose as another part of the answer. */
export function line(...sentences: readonly Part[]): string {
  const text = sentences
    .filter(isThere)
    .join(' ')
    .replaceAll(/[\s\p{Cc}\p{Cf}]+/gu, ' ');
  return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}… (cut short)` : text;
}

export const paragraph = (...lines: readonly Part[]): string => lines.filter(isThere).join('\n');

export const leftOut = (count: number, noun: string, advice?: string): Part =>
  count > 0 && line(`Left out: ${counted(count, `more ${noun}`)}.`, advice);

/** A paragraph with a line for each of the first items. */
export const list = (title: string, items: readonly string[], most: number, noun: string): Part =>
  items.length > 0 &&
  paragraph(title, ...items.slice(0, most).map((item) => line('-', item)), leftOut(items.length - most, noun));

/** A part of a command or a patch could do harm, so it is given whole or not at all. */
const code = (label: string, text: string) =>
  text.length > MAX_CODE_LENGTH
    ? `${label} too long to give here. The dashboard and the commands have it.`
    : `${label}\n${text.trimEnd().replaceAll(/^/gm, '    ')}`;

export const describeFix = (
  lead: string,
  { outcome, costs, warnings, command, yaml }: Pick<Fix, 'outcome' | 'costs' | 'warnings' | 'command' | 'yaml'>,
): string =>
  paragraph(
    line(lead, outcome),
    line(...costs),
    line(...warnings),
    command ? code('Command:', command) : yaml && code('Change:', yaml),
  );

/** Paragraphs are dropped whole and from the end, so what matters most goes first. */
export function bounded(parts: readonly Part[]): string {
  const paragraphs = parts.filter(isThere);
  let length = NOTE_LENGTH;
  const kept = paragraphs.filter((text) => (length += text.length + 2) <= MAX_ANSWER_LENGTH);
  const note = leftOut(paragraphs.length - kept.length, 'paragraph', 'A narrower question has room for them.');
  return [...kept, note].filter(isThere).join('\n\n');
}
