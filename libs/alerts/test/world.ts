// A cluster whose findings are scripted, an outbox in memory, and a clock that only moves when told.
import { randomUUID } from 'node:crypto';
import { alertsConfigSchema } from '@bayplan/api/alerts-config';
import { Alerting } from '../src';

export const START = Date.UTC(2026, 0, 1);
export const SECRET = `whsec_${Buffer.from('a key that is long enough to sign').toString('base64')}`;
export const FENCE = { clusterId: 1, epoch: 1 };

export const hook = (name, extra = {}) => ({
  name,
  type: 'webhook',
  url: 'http://127.0.0.1:9/',
  secret: SECRET,
  ...extra,
});

export const finding = (name, severity = 'critical', { rule = 'node-colocation', namespace = 'shop' } = {}) => ({
  id: `${rule}:${namespace}:Deployment:${name}`,
  rule,
  severity,
  namespace,
  workload: { namespace, kind: 'Deployment', name },
  node: null,
  pod: null,
  summary: 'Both replicas are on node-a.',
  evidence: {},
});

export class MemoryStore {
  alerts = new Map();
  messages = [];
  silenceList = [];
  down = false;

  #check() {
    if (this.down) throw new Error('The database is down');
  }

  async resume() {
    return structuredClone([...this.alerts.values()].filter(({ resolvedAt }) => resolvedAt === undefined));
  }

  async commit(_, { saved, removedIds, messages }) {
    this.#check();
    for (const alert of saved) this.alerts.set(alert.id, JSON.parse(JSON.stringify(alert)));
    for (const id of removedIds) this.alerts.delete(id);
    this.messages.push(...messages.map((message) => ({ ...message, state: 'queued', attempts: 0 })));
  }

  async nextMessage(_, receiver) {
    this.#check();
    return this.messages.find((message) => message.receiver === receiver && message.state === 'queued');
  }

  async recordAttempt(_, { messageId, ...attempt }) {
    this.#check();
    Object.assign(
      this.messages.find(({ id }) => id === messageId),
      attempt,
    );
  }

  async silences() {
    this.#check();
    return [...this.silenceList];
  }
}

export class World {
  store = new MemoryStore();
  seconds = 0;
  findings = [];
  state = 'live';
  /** Set where the watch has hung, and nobody knows yet. */
  hungAt;
  rollingOut = false;
  keptOpen;
  labels = {};
  detailed = [];

  /** It has had its first look at the cluster, unless there are `findings` for that. */
  static async start(config = {}, findings = []) {
    const world = new World();
    world.findings = findings;
    await world.restart({ for: '60s', groupWait: '10s', receivers: [hook('ops')], ...config });
    await world.tick();
    return world;
  }

  get now() {
    return START + this.seconds * 1000;
  }

  async restart(changes = {}) {
    this.config = { ...this.config, ...changes };
    const probe = {
      observe: () => ({
        state: this.state,
        reason: 'no answer',
        lastContactAt: this.hungAt ?? this.now,
        findings: this.findings,
      }),
      labelsOf: ({ workload }) => this.labels[workload?.name] ?? {},
      isRollingOut: () => this.rollingOut,
      baselineOf: () => undefined,
      keptOpen: () => this.keptOpen,
      detail: async (id) => {
        this.detailed.push(id);
        const found = this.findings.find((each) => each.id === id);
        const causes = [{ code: 'outscored', certain: true, message: `Checked at ${this.seconds}.` }];
        return found && { ...found, message: found.summary, causes, fixes: [], detailed: true };
      },
    };
    const config = alertsConfigSchema.parse(this.config);
    const publicUrl = () => 'https://bayplan.example';
    this.alerting = await Alerting.resume(
      { cluster: 'prod', config, probe, store: this.store, fence: FENCE, publicUrl },
      this.now,
    );
  }

  async tick() {
    this.alerting.step(this.now);
    await this.alerting.announce(this.now);
    await this.alerting.commit().catch(() => {});
  }

  /** Those findings hold from now, for so many seconds. */
  async hold(seconds, ...findings) {
    this.findings = findings;
    for (const end = this.seconds + seconds; this.seconds < end; this.seconds++) await this.tick();
  }

  silence(match, seconds) {
    this.store.silenceList.push({
      id: randomUUID(),
      match,
      comment: 'x',
      startsAt: this.now,
      endsAt: this.now + seconds * 1000,
    });
  }

  bodies(receiver = 'ops') {
    return this.store.messages.filter((message) => message.receiver === receiver).map(({ body }) => JSON.parse(body));
  }

  /** A line for each message to a webhook, as in "70 new web critical". */
  heard(receiver = 'ops') {
    return this.bodies(receiver).map(({ timestamp, data }) => {
      const alerts = data.alerts.map(
        ({ reason, workload, rule, severity }) => `${reason} ${workload?.name ?? rule} ${severity}`,
      );
      return `${(Date.parse(timestamp) - START) / 1000} ${alerts.join(', ')}`;
    });
  }
}
