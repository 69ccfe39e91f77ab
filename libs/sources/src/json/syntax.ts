/** Text that cannot be read. The message never quotes it, since it may hold a secret. */
export class SyntaxFault extends Error {
  constructor(
    cause: string,
    readonly line: number,
  ) {
    super(cause);
  }
}

export function countNewlines(text: string | Buffer): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

const SPACE = /[ \t\r\n]*/y;
const TOKEN = /[{}[\]:,]|"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

type Expected = 'a value' | 'a quoted name' | 'a colon' | 'a comma or a closing bracket';

function isValidString(token: string): boolean {
  try {
    JSON.parse(token);
    return true;
  } catch {
    return false;
  }
}

/** JSON.parse quotes the text around a fault, and often does not say where it is. */
function findFault(text: string): { offset: number; cause: string } {
  const closers: string[] = [];
  let expected: Expected = 'a value';
  for (let offset = 0, previous = ''; ; offset += previous.length) {
    SPACE.lastIndex = offset;
    SPACE.test(text);
    offset = TOKEN.lastIndex = SPACE.lastIndex;
    const token = TOKEN.exec(text)?.[0] ?? '';
    const isString = token.startsWith('"');
    const afterValue: boolean = expected === 'a comma or a closing bracket';
    if (isString && !isValidString(token)) return { offset, cause: 'a string has a bad escape or a control character' };
    if (token === closers.at(-1) && (afterValue || previous === '{' || previous === '[')) {
      closers.pop();
      expected = 'a comma or a closing bracket';
    } else if (afterValue && token === ',' && closers.length > 0) {
      expected = closers.at(-1) === '}' ? 'a quoted name' : 'a value';
    } else if (expected === 'a quoted name' && isString) expected = 'a colon';
    else if (expected === 'a colon' && token === ':') expected = 'a value';
    else if (expected === 'a value' && (token === '{' || token === '[')) {
      closers.push(token === '{' ? '}' : ']');
      expected = token === '{' ? 'a quoted name' : 'a value';
    } else if (expected === 'a value' && /^[^}\]:,]/.test(token)) expected = 'a comma or a closing bracket';
    else return { offset, cause: `expected ${expected}` };
    previous = token;
  }
}

/** `lineOf` turns a count of the newlines before a fault into its line in the input. */
export function parseJson(text: string, lineOf: (newlines: number) => number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const { offset, cause } = findFault(text);
    throw new SyntaxFault(`invalid JSON: ${cause}`, lineOf(countNewlines(text.slice(0, offset))));
  }
}
