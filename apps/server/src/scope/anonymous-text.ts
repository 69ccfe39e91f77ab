import { capitalised, counted, listed } from '@bayplan/format';

// Sentences are worded once for everybody, and name what is in another namespace as NAMESPACE/NAME.

/** Tells other teams' names from any other text. */
export interface Strangers {
  readonly hasNamespace: (name: string) => boolean;
  /** Of NAMESPACE/NAME or NAMESPACE/KIND/NAME. Undefined where it names nothing of another team. */
  readonly kindOf: (key: string) => string | undefined;
}

/** A name that begins a sentence may have been given a capital. */
const KEY = /(?<![\w./@~-])[A-Za-z\d][a-z\d-]{0,62}\/[^\s,;()"'`{}[\]]*[^\s,;()"'`{}[\].:]/g;
const NAMESPACE_LIST = /\bthe [Nn]amespaces? ((?:[a-z\d-]+, )*[a-z\d-]+(?: and [\d,]+ more| and [a-z\d-]+)?)/g;

/** Holds a name's place, around its kind, until the words beside it have been seen. */
const MARK = '\uE000';
const ONE = `"?${MARK}\\w+${MARK}"?`;
const NOUN = String.raw`[Pp]ods?|workloads?|(?:disruption )?budgets?|(?<=\b[Tt]he )[A-Z][A-Za-z]+`;
const RUN = new RegExp(
  String.raw`((?<=/[^\s,]+), )?(?:\b(?:[Tt]he )?(${NOUN}) (of )?)?(${ONE}(?:(?:, | and )${ONE})*)`,
  'g',
);

const ITEM = String.raw`(?:${ONE}|[a-z\d-]+/[\w./~-]*\w)`;
const LIST_IN_BRACKETS = new RegExp(String.raw`(?<=\()${ITEM}(?:(?:, | and )${ITEM})+(?=\)| and [\d,]+ more\))`, 'g');

export const keysIn = (text: string): Set<string> => new Set(text.match(KEY));

/** Names that follow each other in a list, with the words before them: "the pods a/b and a/c". */
function describeRun(noun: string | undefined, run: string): string {
  const kinds = run.split(MARK).filter((_, i) => i % 2 === 1);
  const kind = noun?.replace(/s$/, '').replace(/^Pod$/, 'pod') ?? kinds[0] ?? 'pod';
  return kinds.length > 1 ? `${counted(kinds.length, kind)} of other teams` : `a ${kind} of another team`;
}

/** Puts the names that stay first, so that the others are counted once. */
function withOthersLast(list: string): string {
  const items = list.split(/, | and /);
  const sorted = items.toSorted((a, b) => Number(a.includes(MARK)) - Number(b.includes(MARK)));
  return list.includes(' and ') ? listed(sorted, Infinity) : sorted.join(', ');
}

function withoutKeys(text: string, strangers: Strangers): string {
  const unsorted = text.replaceAll(KEY, (key) => {
    const kind = strangers.kindOf(key.charAt(0).toLowerCase() + key.slice(1));
    return kind ? MARK + kind + MARK : key;
  });
  if (unsorted === text) return text;
  const marked = unsorted.replaceAll(LIST_IN_BRACKETS, withOthersLast);
  const replace = (whole: string, comma = '', noun: string | undefined, of: string, run: string, at: number) => {
    const isSeveral = run.split(MARK).length > 3;
    if (of) return whole.slice(0, -run.length) + (isSeveral ? 'other teams' : 'another team');
    const phrase = describeRun(noun, run);
    if (comma) return (run.includes(' and ') ? ' and ' : comma) + phrase;
    return /(?:^|[.!?] )$/.test(marked.slice(Math.max(0, at - 2), at)) ? capitalised(phrase) : phrase;
  };
  return marked
    .replaceAll(RUN, replace)
    .replaceAll(/ \((?:a|[\d,]+) pods? (of (?:another team|other teams))\)/g, ', $1')
    .replaceAll(/ \(([\d,]+) pods of other teams and [\d,]+ more\)/g, ', of which at least $1 belong to other teams');
}

function withoutNamespaces(text: string, strangers: Strangers): string {
  return text.replaceAll(NAMESPACE_LIST, (whole, list: string) => {
    const names = list.replace(/ and [\d,]+ more$/, '').split(/, | and /);
    const own = names.filter((name) => !strangers.hasNamespace(name));
    if (own.length === names.length) return whole;
    return own.length > 0 ? `the namespaces ${listed([...own, 'others'], Infinity)}` : 'other namespaces';
  });
}

/** "It would preempt batch/a and batch/b" becomes "It would preempt 2 pods of other teams". */
export function anonymousText(text: string, strangers: Strangers): string {
  const keyless = text.includes('/') ? withoutKeys(text, strangers) : text;
  return keyless.includes('amespace') ? withoutNamespaces(keyless, strangers) : keyless;
}
