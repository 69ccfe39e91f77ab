import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../../../test/support/scratch';
import { loadSchedulerConfig } from '../src/scheduler-config';

const CONFIG =
  'apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\npercentageOfNodesToScore: 7\n';

function load(content) {
  const schedulerConfig = join(scratch(), 'scheduler.yaml');
  writeFileSync(schedulerConfig, content);
  return loadSchedulerConfig({ schedulerConfig });
}

it.each([
  ['UTF-16 with CRLF', Buffer.from(`\uFEFF${CONFIG.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${CONFIG}`, 'utf16le').swap16()],
  ['CR alone', CONFIG.replaceAll('\n', '\r')],
])('reads a file in %s', (_, content) => {
  expect(load(content).profiles).toMatchObject([{ percentageOfNodesToScore: 7 }]);
});

it.each([
  [`${CONFIG}profiles:\n\t- {}\n`, /scheduler.yaml, line 5: neither JSON nor YAML: Tabs[^\n]*$/],
  [`${CONFIG}---\n${CONFIG}`, /scheduler.yaml, line 4: only one document can be given$/],
])('names the line of a fault (%#)', (content, message) => {
  expect(() => load(content)).toThrow(message);
});
