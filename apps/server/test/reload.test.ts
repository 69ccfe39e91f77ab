import { expect, it } from 'vitest';
import { configSchema } from '@bayplan/api/config';
import { viewOf } from '@bayplan/cluster/testing';
import { EVERY_NAMESPACE } from '@bayplan/common';
import { AnswerContexts } from '../src/contexts/answer-contexts';
import { Settings } from '../src/settings';

function newSettings(errors = []) {
  const log = { error: (_, message) => errors.push(message) };
  const configure = ({ pools, prices }) => ({ pools, prices });
  const settings = new Settings({ clusters: [{ name: 'prod' }], config: configSchema.parse({}), configure, log });
  return { settings, reload: (config) => settings.replace(configSchema.parse(config)) };
}

it('tells a listener only of a change to its part, even if another has failed', () => {
  const [errors, heard] = [[], []];
  const { settings, reload } = newSettings(errors);
  const sockets = ({ limits }) => limits.sockets;
  settings.onChange(sockets, () => JSON.parse(''));
  settings.onChange(sockets, (count) => heard.push(count));
  for (const config of [{ alerts: { for: '1s' } }, { limits: { sockets: 7 } }, { limits: { sockets: 7 } }])
    reload(config);
  expect([heard, errors.length]).toEqual([[7], 1]);
});

it('drops cached answers when what they rest on changes, and again once that has been judged', async () => {
  const { settings, reload } = newSettings();
  let judged;
  const findings = { objectives: [], rejudged: () => new Promise((resolve) => (judged = resolve)) };
  const view = viewOf();
  const contexts = new AnswerContexts(settings, { open: async (read) => ({ ...read, view }) }, findings, {});
  const read = {
    cluster: { name: 'prod', source: {} },
    visible: EVERY_NAMESPACE,
    signal: new AbortController().signal,
  };
  let computed = 0;
  const ask = async () =>
    (await contexts.open(read)).cached({ name: 'x', dependsOnlyOnView: true }, async () => ++computed);

  await ask();
  reload({ limits: { sockets: 7 } });
  expect(await ask()).toBe(1);
  reload({ rules: { failureDomains: ['rack'] } });
  expect([await ask(), await ask()]).toEqual([2, 2]);
  await judged();
  expect(await ask()).toBe(3);
  reload({ rules: { failureDomains: ['rack'] }, pools: [{ name: 'general', max: 3 }] });
  expect(await ask()).toBe(4);
});
