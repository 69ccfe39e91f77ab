/** Resolves to false once the reader has gone. */
const write = (text: string) =>
  new Promise<boolean>((resolve) => process.stdout.write(text, (error) => resolve(!error)));

/** Prints `{ "items": [...] }` an item at a time, since the whole may be longer than a string can be. */
export async function printItems(items: Iterable<unknown> | AsyncIterable<unknown>): Promise<void> {
  const opening = '{\n  "items": [';
  let started = false;
  for await (const item of items) {
    const text = `\n${JSON.stringify(item, null, 2)}`.replaceAll('\n', '\n    ');
    if (!(await write(`${started ? ',' : opening}${text}`))) return;
    started = true;
  }
  await write(started ? '\n  ]\n}\n' : `${opening}]\n}\n`);
}
