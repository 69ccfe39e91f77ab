import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { DESCRIPTORS, LISTED_KINDS } from '@bayplan/cluster';
import { type Kind, type KubeObject, type ObjectOf, route } from './kube-routes';
import { LOOPBACK } from './ports';

export const SNAPSHOT_KINDS: Kind[] = LISTED_KINDS.filter(
  (kind) => !DESCRIPTORS[kind].mayBeAbsent && !DESCRIPTORS[kind].only,
);

export class KubeApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** An administrator's client for an API server on loopback. It shares no code with the product that it is to test. */
export class KubeApi {
  readonly port: number;
  readonly token: string;
  readonly caFile: string;
  #agent?: https.Agent;

  constructor(port: number, token: string, caFile: string) {
    this.port = port;
    this.token = token;
    this.caFile = caFile;
  }

  /** The response as a stream, whatever its status. A PATCH is a strategic merge. */
  open(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const agent = (this.#agent ??= new https.Agent({ keepAlive: true, ca: readFileSync(this.caFile) }));
    const payload = body ? JSON.stringify(body) : '';
    const headers = {
      authorization: `Bearer ${this.token}`,
      'content-type': method === 'PATCH' ? 'application/strategic-merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(payload),
    };
    return new Promise((resolve, reject) => {
      https
        .request({ host: LOOPBACK, port: this.port, method, path, headers, agent }, resolve)
        .on('error', (error) => {
          // A server that is starting may have made its certificate's file, and not yet written it.
          if (this.#agent === agent) this.#agent = undefined;
          reject(error);
        })
        .end(payload);
    });
  }

  async request<T = KubeObject>(method: string, path: string, body?: object): Promise<T> {
    const response = await this.open(method, path, body);
    const answer = await text(response);
    const { statusCode = 0, headers } = response;
    if (statusCode >= 400)
      throw new KubeApiError(statusCode, `${method} ${path}: ${statusCode} ${answer.slice(0, 800)}`);
    return (headers['content-type']?.includes('json') ? JSON.parse(answer) : answer) as T;
  }

  /** Sets the object's status too, which the API server drops on creation for all but nodes. */
  async create<T extends KubeObject>(object: T): Promise<T> {
    const { kind = '', metadata, status } = object;
    const created = await this.request<T>('POST', route(kind, metadata?.namespace), object);
    if (!status || kind === 'Node') return created;
    const path = `${route(kind, metadata?.namespace, created.metadata?.name)}/status`;
    // A custom resource takes no strategic merge.
    const isCustom = /^(karpenter\.sh|argoproj\.io|autoscaling\.k8s\.io)\//.test(object.apiVersion ?? '');
    return isCustom ? this.request<T>('PUT', path, { ...created, status }) : this.request<T>('PATCH', path, { status });
  }

  get<K extends Kind>(kind: K, namespace: string | undefined, name: string): Promise<ObjectOf<K>> {
    return this.request('GET', route(kind, namespace, name));
  }

  async list<K extends Kind>(kind: K, namespace?: string): Promise<ObjectOf<K>[]> {
    const { apiVersion, items } = await this.request<{ apiVersion: string; items: ObjectOf<K>[] }>(
      'GET',
      route(kind, namespace),
    );
    return items.map((item) => ({ apiVersion, kind, ...item }));
  }

  patch<K extends Kind>(kind: K, namespace: string | undefined, name: string, change: object): Promise<ObjectOf<K>> {
    return this.request('PATCH', route(kind, namespace, name), change);
  }

  patchStatus<K extends Kind>(
    kind: K,
    namespace: string | undefined,
    name: string,
    status: object,
  ): Promise<ObjectOf<K>> {
    return this.request('PATCH', `${route(kind, namespace, name)}/status`, { status });
  }

  /** Without a grace period, unless one is given: a pod then stays terminating until a kubelet ends it. */
  async remove(kind: Kind, namespace: string | undefined, name: string, gracePeriodSeconds = 0): Promise<void> {
    await this.request('DELETE', route(kind, namespace, name), { gracePeriodSeconds });
  }

  /** 'refused' is a disruption budget's answer. */
  async evict(namespace: string, name: string): Promise<'evicted' | 'refused'> {
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } };
    try {
      await this.request('POST', `${route('Pod', namespace, name)}/eviction`, eviction);
      return 'evicted';
    } catch (error) {
      if (error instanceof KubeApiError && error.status === 429) return 'refused';
      throw error;
    }
  }

  /** A token for a ServiceAccount that exists. */
  async serviceAccountToken(namespace: string, name: string): Promise<string> {
    const path = `${route('ServiceAccount', namespace, name)}/token`;
    const { status } = await this.request<{ status: { token: string } }>('POST', path, { spec: {} });
    return status.token;
  }

  /** The List that `kubectl get KINDS -A -o json` prints. */
  async snapshot(kinds = SNAPSHOT_KINDS): Promise<{ apiVersion: 'v1'; kind: 'List'; items: KubeObject[] }> {
    const items = (await Promise.all(kinds.map((kind) => this.list(kind)))).flat();
    for (const { metadata } of items) delete metadata?.managedFields;
    return { apiVersion: 'v1', kind: 'List', items };
  }

  protected disconnect(): void {
    this.#agent?.destroy();
    this.#agent = undefined;
  }
}
