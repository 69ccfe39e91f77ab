import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratch } from '../../../test/support/scratch';
import { environmentKeys } from '../src/config/keys';
import { loadConfig } from '../src/config-file';

const file = join(scratch(), 'bayplan.yaml');

function load(content, env = {}) {
  writeFileSync(file, content);
  return loadConfig(file, env);
}

const refusal = (content, env) =>
  load(content, env).then(
    () => 'accepted',
    ({ message }) => message.replaceAll(file, 'FILE'),
  );

const withReceiver = (fields) =>
  `alerts:\n  receivers:\n    - name: ops\n${fields.map((field) => `      ${field}\n`).join('')}`;

const withOidc = (fields, access = { groups: [] }, publicUrl = 'https://ops.example') =>
  JSON.stringify({
    ...(publicUrl && { publicUrl }),
    access: {
      ...access,
      oidc: { issuer: 'https://id.example', clientId: 'a', cookieSecret: 'c'.repeat(32), ...fields },
    },
  });

describe('the configuration', () => {
  it.each(['', '# nothing\n', '---\n', 'alerts:\n', '{}'])('has defaults for %j', async (content) => {
    expect((await load(content)).alerts).toEqual({
      for: 120_000,
      groupWait: 30_000,
      downFor: 30_000,
      rolloutHold: 600_000,
      receivers: [],
    });
  });

  it('reads the example in the docs', async () => {
    const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync('docs/alerts.md', 'utf8'));
    const env = { SLACK_WEBHOOK_URL: 'https://slack.example/x\n', WEBHOOK_SECRET: 'whsec_AAAA' };
    expect((await load(example, env)).alerts.receivers).toMatchObject([
      { url: 'https://slack.example/x' },
      { secret: 'whsec_AAAA' },
      {},
    ]);
  });

  it("finds the provider's files beside the configuration", async () => {
    expect((await load(withOidc({ clientSecretFile: 'secret', caFile: '/ca.pem' }))).access.oidc).toMatchObject({
      clientSecretFile: join(file, '../secret'),
      caFile: '/ca.pem',
    });
  });

  it('reads UTF-16, a byte order mark and CRLF', async () => {
    const text = '\uFEFFalerts:\r\n  for: 5m\r\n';
    for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
      expect((await load(bytes)).alerts.for).toBe(300_000);
    }
  });

  it('expands variables once, and never as YAML', async () => {
    const content = withReceiver(['type: alertmanager', 'url: http://am.example', 'headers: { A: "${A} $${B} $C" }']);
    expect((await load(content, { A: '{x: "${B}"}' })).alerts.receivers[0].headers).toEqual({
      A: '{x: "${B}"} ${B} $C',
    });
  });

  it('takes any key from the environment, over the file', async () => {
    const env = {
      BAYPLAN_PUBLIC_URL: 'https://bayplan.example',
      BAYPLAN_ALERTS_GROUP_WAIT: '1s',
      BAYPLAN_RETENTION_MAX_SIZE: '1Gi',
      BAYPLAN_RULES_SEVERITY_SINGLE_REPLICA: 'off',
      BAYPLAN_RULES_FAILURE_DOMAINS: 'rack, example.com/row',
    };
    expect(await load('alerts:\n  groupWait: ${UNSET}\n  for: 3s\n', env)).toMatchObject({
      publicUrl: 'https://bayplan.example',
      alerts: { groupWait: 1000, for: 3000 },
      retention: { maxSize: 2 ** 30 },
      rules: { severity: { 'single-replica': 'off' }, failureDomains: ['rack', 'example.com/row'] },
    });
    expect(await refusal('', { BAYPLAN_ALERTS_FOR: 'soon' })).toMatch(/^BAYPLAN_ALERTS_FOR: Expected a duration/);
  });

  it('takes tokens and receivers from the environment as YAML, and quotes none of a bad one', async () => {
    const env = {
      BAYPLAN_ACCESS_TOKENS: `[{ name: me, hash: "sha256:${'0'.repeat(64)}" }]`,
      BAYPLAN_ALERTS_RECEIVERS: '[{"name": "chat", "type": "slack", "url": "https://slack.example/x"}]',
    };
    expect(await load(withReceiver(['type: slack', 'url: ${UNSET}']), env)).toMatchObject({
      access: { tokens: [{ name: 'me', role: 'viewer' }] },
      alerts: { receivers: [{ name: 'chat' }] },
    });
    expect(await refusal('', { BAYPLAN_ACCESS_TOKENS: '[{ name: me, hash: T0KEN }]' })).toBe(
      'BAYPLAN_ACCESS_TOKENS[0].hash: Expected the hash that `bayplan token` prints, not the token itself',
    );
    expect(await refusal('', { BAYPLAN_ACCESS_TOKENS: '[{ T0KEN' })).toBe('BAYPLAN_ACCESS_TOKENS: Expected a list');
  });

  it.each([
    ['retention: { maxAge: 0d }', 'FILE:1: retention.maxAge: Expected more than zero'],
    ['publicUrl: https://me:secret@ops.example', 'FILE:1: publicUrl: Expected only a host and a path'],
    ['publicUrl: https://ops.example/bayplan?a=1', 'FILE:1: publicUrl: Expected only a host and a path'],
    ['alerts:\n\n  for: 2\n', 'FILE:3: alerts.for: Expected a duration such as'],
    [
      'alerts:\n  for: 2m\n  groupwait: 1s\n',
      'FILE:3: alerts: Unknown key groupwait. The keys here are for, groupWait,',
    ],
    ['\nalert: {}\n', 'FILE:2: Unknown key alert.'],
    [withOidc({}, {}), 'FILE:1: access.oidc: Expected access.groups beside it'],
    [withOidc({}, undefined, null), 'FILE:1: access.oidc: Expected publicUrl as well'],
    [withOidc({ issuer: 'http://id.example' }), 'FILE:1: access.oidc.issuer: Expected an https URL'],
    [withOidc({ issuer: 'http://localhost.example' }), 'FILE:1: access.oidc.issuer: Expected an https URL'],
    [withOidc({ issuer: 'https://id.example/.well-known/x' }), 'FILE:1: access.oidc.issuer: Expected only a host'],
    [withOidc({ cookieSecret: 'short' }), 'FILE:1: access.oidc.cookieSecret: Expected at least 32 random characters'],
    [withOidc({ clientSecret: 'a', clientSecretFile: 'b' }), 'FILE:1: access.oidc.clientSecretFile: Expected this or'],
    ['- alerts\n', 'FILE:1: Expected keys and values'],
    ['alerts:\n  for: 1m\n  for: 2m\n', 'FILE:3: This key is given twice'],
    ['alerts:\n\tfor: 1m\n', 'FILE:2: YAML is indented with spaces'],
    ['alerts: {}\n---\nusage: {}\n', 'FILE:2: Expected one YAML document'],
    ['alerts: &a { for: *a }\n', 'FILE:1: Its aliases and merge keys cannot be expanded'],
    [
      withReceiver(['type: slack', 'url: ${SLACK}']),
      'FILE:5: alerts.receivers[0].url: The environment variable SLACK is not set',
    ],
    [withReceiver(['type: teams']), 'FILE:4: alerts.receivers[0].type: Expected a receiver whose type is slack,'],
    [
      withReceiver(['type: webhook', 'url: http://a.example']),
      'FILE:3: alerts.receivers[0].secret: A value is required',
    ],
    [
      `${withReceiver(['type: slack', 'url: http://a.example'])}    - { name: ops, type: slack, url: "http://b.example" }\n`,
      'FILE:6: alerts.receivers[1].name: An earlier receiver has this name',
    ],
    [
      withReceiver(['type: slack', 'url: http://a.example', 'match:', '  namespaces:']),
      'FILE:7: alerts.receivers[0].match.namespaces: Expected a list',
    ],
  ])('refuses %j with the key and the line', async (content, message) => {
    expect((await refusal(content)).slice(0, message.length)).toBe(message);
  });

  it.each([
    'url: ftp://a.example/T0KEN',
    'url: "https://a.example/T0KEN',
    'url:https://a.example/T0KEN',
    'url: *T0KEN',
    'url: !T0KEN x',
    'url: ${T0KEN-x}',
    'url: ${BAD}',
    'https://a.example/T0KEN: x',
    'whsec_T0KEN: x',
    'secret: T0KEN',
    'minSeverity: T0KEN',
    'headers: { Authorization:Bearer T0KEN }',
    'headers: { Authorization: "T0KEN\\nx" }',
  ])('does not echo the secret in %s', async (line) => {
    const message = await refusal(withReceiver(['type: webhook', line]), { BAD: 'T0KEN' });
    expect(message).toMatch(/^FILE:\d/);
    expect(message).not.toContain('T0KEN');
  });

  it('has each of its variables in docs/configuration.md', () => {
    const documented = readFileSync('docs/configuration.md', 'utf8').match(/(?<=\| `)BAYPLAN_\w+/g);
    const variables = environmentKeys().map(({ variable }) => variable.replace(/(?<=_RULES_SEVERITY_).*/, 'RULE'));
    expect(new Set(documented)).toEqual(new Set(variables));
  });

  it('names a file that is not there', async () => {
    await expect(loadConfig(`${file}.missing`)).rejects.toThrow(/bayplan.yaml.missing: there is no such file/);
  });
});
