import { MAX_PAGE_ITEMS } from '@bayplan/api/common';
import { chunksOf, type Work } from '@bayplan/common';

const ITEMS_PER_STEP = 200;

const isLongList = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > MAX_PAGE_ITEMS;

/** Such an answer may have tens of megabytes, which `JSON.stringify` would hold the event loop for. */
export const hasLongList = (answer: object): boolean => Object.values(answer).some(isLongList);

/** The same bytes as `JSON.stringify` gives. */
export function* jsonInSteps(answer: object): Work<Buffer> {
  const parts = [Buffer.from('{')];
  const write = (text: string) => parts.push(Buffer.from(text));
  const fields = Object.entries(answer).filter(([, value]) => value !== undefined);
  for (const [index, [key, value]] of fields.entries()) {
    write(`${index > 0 ? ',' : ''}${JSON.stringify(key)}:`);
    if (!isLongList(value)) {
      write(JSON.stringify(value));
      continue;
    }
    let lead = '[';
    for (const items of chunksOf(value, ITEMS_PER_STEP)) {
      write(lead + JSON.stringify(items).slice(1, -1));
      lead = ',';
      yield;
    }
    write(']');
  }
  write('}');
  return Buffer.concat(parts);
}
