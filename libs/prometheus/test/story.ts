import { allFindings, DEFAULT_RULE_SETTINGS } from '@bayplan/analysis/findings';
import { causesOf, RULES } from '@bayplan/analysis/rules';
import { controller, needs, node, ownedBy, pod, recordOf, softAntiAffinity, term } from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { fitOf } from '@bayplan/scheduler';
import { KubeStateScrapes } from '../../../test/support/kube-state';
import { Recording } from '../../analysis/test/recording';
import { PlacementSeries, Prometheus } from '../src';

/** A whole hour, long enough ago for every store. */
export const START = Math.floor(Date.now() / 3_600_000 - 3) * 3_600_000;
const LENGTH_SECONDS = 600;

const kubeTime = (time) => `${new Date(time).toISOString().slice(0, 19)}Z`;
const keyOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;

/** Ten minutes of a cluster with the workload "app", both as Bayplan records them and as they are scraped. */
export class Story {
  readonly recording = new Recording();
  readonly #states = [];
  #objects = new Map();
  #uids = 0;
  #set;

  constructor(readonly name) {
    this.at(-3600);
  }

  get now() {
    return this.recording.now;
  }

  at(seconds) {
    this.recording.now = Math.max(START + seconds * 1000, this.#states.at(-1)?.time ?? 0);
    return this;
  }

  /** Makes the node, or changes it. */
  node(name, options = {}) {
    const [made, old] = [node(name, options), this.#objects.get(`Node/${name}`)];
    const [ready, was] = [made.status.conditions[0], old?.status.conditions[0]];
    ready.lastTransitionTime = was?.status === ready.status ? was.lastTransitionTime : kubeTime(this.now);
    if (options.ready === false)
      made.spec.taints = [...(made.spec.taints ?? []), { key: 'node.kubernetes.io/unreachable', effect: 'NoSchedule' }];
    return this.#put(made);
  }

  nodes(names, options?) {
    for (const name of names.split(' ')) this.node(name, options);
    return this;
  }

  /** The newest revision, or a change of its size. */
  app(replicas, podSpec = { affinity: softAntiAffinity(term('app')) }, hash = 'one') {
    const deployment = controller('Deployment', 'app', { replicas, podSpec });
    const labels = { app: 'app', 'pod-template-hash': hash };
    this.#set = controller('ReplicaSet', `app-${hash}`, { replicas, podSpec, labels, metadata: ownedBy(deployment) });
    return this.#put(deployment).#put(this.#set);
  }

  /** Without a node, it goes where the scheduler would put it, if anywhere. */
  replica(name, nodeName?) {
    const { metadata, spec } = this.#set.spec.template;
    const made = pod(name, { ...spec, labels: metadata.labels, metadata: ownedBy(this.#set) });
    const chosen = nodeName ?? fitOf(this.recording.view, recordOf(made)).best()[0];
    return chosen ? this.#bind(made, chosen) : this;
  }

  filler(name, nodeName, spec = needs('3950m')) {
    return this.#bind(pod(name, spec), nodeName);
  }

  change(name, changeOf) {
    const changed = structuredClone(this.#objects.get(`Pod/${name}`));
    changeOf(changed);
    return this.#put(changed);
  }

  finish(name) {
    return this.change(name, ({ status }) => void (status.phase = 'Succeeded'));
  }

  remove(name, kind = 'Pod') {
    const record = this.recording.view.get(kind, kind === 'Pod' ? 'shop' : '', name);
    if (kind === 'Pod') this.recording.remove(name);
    else this.recording.view.remove(record);
    return this.#keep((objects) => objects.delete(`${kind}/${name}`));
  }

  get objects() {
    return [...this.#objects.values()];
  }

  /** Its series have the label `story`. Times are in seconds, and `sees` leaves out what an exporter did not give. */
  series({ every = 30, phase = 0, late = 0, target = {}, sees = () => true } = {}) {
    const scrapes = new KubeStateScrapes();
    for (let second = phase; second <= LENGTH_SECONDS; second += every) {
      const time = START + Math.round(second * 1000);
      const objects = [...(this.#states.findLast((state) => state.time <= time)?.objects.values() ?? [])];
      const seen = objects.filter((object) => sees(object, second));
      scrapes.scrape(time + late * 1000, seen, { story: this.name, job: 'kube-state-metrics', ...target });
    }
    return scrapes.series;
  }

  scrapedAt(url, options?) {
    const prometheus = new Prometheus({ url, labels: { story: this.name } });
    return { prometheus, scraped: new PlacementSeries(prometheus, { patienceMs: 50_000, ...options }) };
  }

  /** Undefined where the rule does not hold. */
  async causes(sources, rule = 'node-colocation') {
    const { view } = this.recording;
    const context = { view, rules: RULES, settings: DEFAULT_RULE_SETTINGS, run: async (work) => finish(work) };
    const finding = finish(allFindings(context)).find((each) => each.rule === rule);
    return finding && causesOf(finding, { ...context, ...sources });
  }

  #bind(waiting, nodeName) {
    const scheduled = { type: 'PodScheduled', status: 'True', lastTransitionTime: kubeTime(this.now) };
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }, scheduled] };
    return this.#put(waiting).#put({ ...waiting, spec: { ...waiting.spec, nodeName }, status });
  }

  #put(given) {
    const { uid = `uid-${++this.#uids}`, creationTimestamp = kubeTime(this.now) } =
      this.#objects.get(keyOf(given))?.metadata ?? {};
    const object = { ...given, metadata: { ...given.metadata, uid, creationTimestamp } };
    this.recording.add(object);
    return this.#keep((objects) => objects.set(keyOf(object), object));
  }

  #keep(change) {
    change((this.#objects = new Map(this.#objects)));
    this.#states.push({ time: this.now, objects: this.#objects });
    return this;
  }
}
