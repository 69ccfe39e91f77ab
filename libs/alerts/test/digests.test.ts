import { describe, expect, it } from 'vitest';
import { alertsConfigSchema } from '@bayplan/api/alerts-config';
import { digestBodySchema } from '@bayplan/api/webhook';
import { DAY_MS, HOUR_MS } from '@bayplan/common';
import { DigestSchedule, reachOf } from '../src';
import { composeDigest } from '../src/digests/compose';
import { DELIVERED, failure, FENCE, hook, START } from './world';

const receiverOf = (config) => alertsConfigSchema.parse({ receivers: [config] }).receivers[0];
const REPORT = {
  at: '2026-01-05T09:00:00.000Z',
  nodes: 2,
  pods: 2,
  warnings: [],
  zones: [],
  objectives: [],
  risks: {
    verdict: { message: 'No placement needs attention.', severity: null, findingId: null },
    items: [],
    total: 0,
    setApart: { managed: 0, placeholders: 0 },
    severities: { critical: 0, warning: 0, info: 0 },
  },
  waste: null,
  changes: null,
};
const STALE = { report: null, unavailable: 'There is no report.' };

/** It starts on Thursday 1 January. */
class Weeks {
  now = START;
  rows = [];
  isDown = false;
  content = { report: REPORT };
  answer = () => DELIVERED;
  requests = [];

  constructor(digest = {}) {
    this.configure(digest).restart();
  }

  configure(digest) {
    this.receivers = [receiverOf(hook('ops', { digest }))];
    return this;
  }

  restart() {
    const save = async (_, rows) => {
      if (this.isDown) throw new Error('The database is down');
      this.rows = structuredClone(rows);
    };
    this.schedule = new DigestSchedule({
      cluster: 'prod',
      store: { of: async () => structuredClone(this.rows), save },
      fence: FENCE,
      now: () => this.now,
      publicUrl: () => 'https://bayplan.example',
      receivers: () => this.receivers,
      contentFor: async () => this.content,
      send: async (_, { id, body }) => {
        this.requests.push({ id, ...digestBodySchema.parse(JSON.parse(body)) });
        return this.answer();
      },
    });
  }

  /** It looks every half hour, up to that time of January. */
  async until(day, each = () => {}) {
    for (const end = Date.parse(`2026-01-${day}Z`); this.now <= end; this.now += HOUR_MS / 2) {
      each();
      await this.schedule.step().catch((error) => this.isDown || Promise.reject(error));
    }
  }

  get sent() {
    return this.requests.map(({ timestamp }) => timestamp.slice(8, 16));
  }
}

describe('a digest', () => {
  it('comes each Monday in its time zone, however often Bayplan restarts and reloads', async () => {
    const digest = { timezone: 'Europe/Berlin' };
    const weeks = new Weeks(digest);
    await weeks.until('13T00:00', () => weeks.configure(digest).restart());
    expect(weeks.sent).toEqual(['05T08:00', '12T08:00']);
    expect(new Set(weeks.requests.map(({ id }) => id)).size).toBe(2);
  });

  it('is sent late, and once, for all that were missed', async () => {
    const weeks = new Weeks();
    await weeks.until('02T00:00');
    weeks.now = START + 20 * DAY_MS;
    weeks.restart();
    await weeks.until('27T00:00');
    expect(weeks.sent).toEqual(['21T00:00', '26T09:00']);
  });

  it('is not sent at once where it is turned on again, or its schedule changes', async () => {
    const weeks = new Weeks();
    await weeks.until('02T00:00');
    await weeks.configure(undefined).until('06T00:00');
    await weeks.configure({}).until('08T00:00');
    await weeks.configure({ schedule: '30 6 * * wed' }).until('15T00:00');
    expect(weeks.sent).toEqual(['14T06:30']);
  });

  it('waits an hour for a stale cluster, and then says that there is no report', async () => {
    const weeks = new Weeks();
    weeks.content = STALE;
    await weeks.until('12T09:00');
    weeks.content = { report: REPORT };
    await weeks.until('13T00:00');
    expect(weeks.sent).toEqual(['05T10:00', '12T09:30']);
    expect(weeks.requests[0].data).toMatchObject({ report: null, text: STALE.unavailable });
  });

  it('is tried again under one ID until it is taken', async () => {
    const weeks = new Weeks();
    weeks.answer = () => failure();
    await weeks.until('05T09:30');
    expect(weeks.rows).toMatchObject([{ error: 'HTTP 503', sentAt: null }]);
    weeks.answer = () => DELIVERED;
    weeks.restart();
    await weeks.until('07T00:00');
    expect(weeks.sent).toEqual(['05T09:00', '05T09:30', '05T10:00']);
    expect([new Set(weeks.requests.map(({ id }) => id)).size, weeks.rows[0].error]).toEqual([1, null]);
  });

  it('is not sent without the lease, nor twice where the database fails after it', async () => {
    const weeks = new Weeks();
    await weeks.until('05T08:00');
    weeks.isDown = true;
    await weeks.until('05T11:00');
    weeks.isDown = false;
    weeks.answer = () => {
      weeks.isDown = true;
      return DELIVERED;
    };
    await weeks.until('05T13:00');
    weeks.isDown = false;
    await weeks.until('05T14:00');
    weeks.restart();
    await weeks.until('06T00:00');
    expect(weeks.sent).toEqual(['05T11:30']);
  });

  it.each([
    [{ schedule: '* 9 * * mon' }, 'begins with one minute'],
    [{ schedule: '0 0 9 * * mon' }, 'five fields'],
    [{ schedule: '0 9 30 feb *' }, 'five fields'],
    [{ timezone: 'Europe/Berln' }, 'Expected a time zone'],
    [true, '{} for Mondays'],
  ])('refuses %j', (digest, message) => {
    expect(() => receiverOf(hook('ops', { digest }))).toThrow(message);
  });
});

it.each([
  [{}, { namespaces: [] }],
  [{ match: { namespaces: ['a-*'] }, exclude: { namespaces: ['a-dev'] } }, { namespaces: ['a-*', '!a-dev'] }],
  [{ exclude: { clusters: ['dev'], namespaces: ['a'] } }, { namespaces: [] }],
  [{ match: { clusters: ['dev'] } }, undefined],
  [{ exclude: { clusters: ['pro*'] } }, undefined],
])('the routes %j reach %j', (routes, reach) => {
  expect(reachOf(receiverOf(hook('ops', routes)), 'prod')).toEqual(reach);
});

describe('a digest in Slack', () => {
  const receiver = receiverOf({ name: 'chat', type: 'slack', url: 'http://127.0.0.1:9/' });
  const occasion = { receiver, cluster: 'prod', publicUrl: 'https://bayplan.example/tools', time: START };
  const render = (content) => JSON.parse(composeDigest({ ...occasion, reach: { namespaces: ['a*', '!ab'] } }, content));

  it('keeps within the limits, mentions nobody, and links to the narrowed overview', () => {
    const text = '<!channel> & 😀'.repeat(500);
    const many = (item) => Array.from({ length: 100 }, () => item);
    const changes = { count: 100, items: many({ subject: text, summary: text }) };
    const { blocks, ...rest } = render({
      report: {
        ...REPORT,
        narrowedTo: { description: text, namespaces: [] },
        warnings: many(text),
        zones: many({ name: text, verdict: 'outage', message: text }),
        objectives: many({ name: 'a', state: 'missed', message: text, history: null }),
        risks: { ...REPORT.risks, items: many({ severity: 'critical', title: text, why: text }), total: 100 },
        changes: { since: REPORT.at, added: changes, mended: changes },
        cost: { summary: text },
      },
    });
    const texts = blocks.flatMap((block) => block.elements ?? block.text).map((part) => part.text);
    expect([blocks.length <= 50, texts[0].length <= 150, texts.every(({ length }) => length <= 3000)]).not.toContain(
      false,
    );
    expect(JSON.stringify([blocks, rest])).not.toContain('<!channel');
    expect(texts.at(-1)).toBe(
      '<https://bayplan.example/tools/clusters/prod/overview?namespace=a*%2C%21ab|Open the overview>',
    );
  });

  it('has a tick only where all of the cluster was read', () => {
    expect(render({ report: REPORT }).text).toContain('✅');
    expect(render({ report: { ...REPORT, warnings: ['Some pods are missing.'] } }).text).not.toContain('✅');
    expect(render(STALE).text).toBe('Placement report for prod. 🟠 There is no report.');
  });
});
