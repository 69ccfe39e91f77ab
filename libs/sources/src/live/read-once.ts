import {
  ClusterState,
  isEssential,
  isFields,
  LISTED_KINDS,
  normalise,
  type ClusterRecord,
  type PlacementEvent,
  type WatchedKind,
} from '@bayplan/cluster';
import { jitteredBackoffMs, pause } from '@bayplan/slices';
import type { ApiClient } from '../client/api-client';
import { ApiError, CredentialsError, isRefusal, SilenceError, statusOf } from '../client/faults';
import { oldestFirst } from '../event-order';
import { textAt } from '../json/paths';
import { completeUsage } from '../other-usage';
import { skippedReporter } from '../skipped';
import type { ReadOptions, Snapshot } from '../source';
import { describeFailure, UnreadKinds, whyUnread } from './degraded';
import { ResourceApi } from './resource-api';
import type { Timing } from './timing';
import { readUsage } from './usage';

const MAX_ATTEMPTS = 3;
const MAX_THROTTLED_ATTEMPTS = 10;

/** Someone is waiting, so only what may pass in a moment is tried again. */
async function withRetries<T>(timing: Timing, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      const status = statusOf(error);
      const mayPass = status ? status === 429 || status >= 500 : textAt(error, 'code') === 'ECONNRESET';
      if (!mayPass || signal.aborted || failures >= (status === 429 ? MAX_THROTTLED_ATTEMPTS : MAX_ATTEMPTS))
        throw error;
      const askedMs = error instanceof ApiError ? error.retryAfterMs : 0;
      await pause(askedMs || jitteredBackoffMs(failures, timing.firstRetryMs, timing.probeIntervalMs), signal);
    }
  }
}

/** Undefined where something in front of the API server keeps /version back. */
export async function readVersion(
  client: ApiClient,
  silenceMs: number,
  signal?: AbortSignal,
): Promise<string | undefined> {
  try {
    return textAt(await client.json({ path: '/version', silenceMs, signal }), 'gitVersion');
  } catch (error) {
    if (isRefusal(error) || statusOf(error) === 429) return undefined;
    throw error;
  }
}

/** Rejects where the server cannot be reached, or nodes or pods cannot be listed. */
export async function readOnce(
  client: ApiClient,
  options: ReadOptions,
  timing: Timing,
  signal: AbortSignal,
): Promise<Snapshot> {
  const version = await withRetries(timing, signal, () => readVersion(client, timing.probeTimeoutMs, signal));
  const skip = skippedReporter(options.warn);
  const unread = new UnreadKinds();
  let objects = 0;

  function read(kind: WatchedKind, raw: unknown) {
    if (++objects % 1000 === 0) options.progress?.(objects);
    const result = normalise(kind, raw);
    if (result.outcome === 'odd') skip(result.problem);
    return result;
  }

  function readRecord(kind: WatchedKind, raw: unknown): ClusterRecord | undefined {
    const result = read(kind, raw);
    if (result.outcome !== 'record') return undefined;
    if (isFields(raw)) options.onRecord?.(result.record, raw);
    return result.record;
  }

  function readEvent(kind: WatchedKind, raw: unknown): PlacementEvent | undefined {
    const result = read(kind, raw);
    if (result.outcome !== 'event') return undefined;
    if (isFields(raw)) options.onEvent?.(result.event, raw);
    return result.event;
  }

  async function list<T>(api: ResourceApi, keep: (kind: WatchedKind, raw: unknown) => T | undefined): Promise<T[]> {
    const { kind } = api;
    const timeouts = { silenceMs: timing.listSilenceMs, signal };
    try {
      return (await withRetries(timing, signal, () => api.list('latest', timeouts, (raw) => keep(kind, raw)))).items;
    } catch (error) {
      if (api.isNotInstalled(error)) return [];
      if (error instanceof CredentialsError) throw error;
      const degrades = error instanceof SilenceError || (error instanceof ApiError && error.status !== 401);
      if (isEssential(kind) || !degrades) throw new Error(describeFailure(kind, error), { cause: error });
      unread.set(api, whyUnread(error));
      return [];
    }
  }

  const [metrics, events, lists] = await Promise.all([
    options.usage ? readUsage(client, signal) : undefined,
    options.events ? list(new ResourceApi(client, 'Event'), readEvent) : [],
    Promise.all(LISTED_KINDS.flatMap((kind) => ResourceApi.allOf(client, kind)).map((api) => list(api, readRecord))),
  ]);
  const state = ClusterState.of(lists.flat(), Date.now());
  for (const sign of [...state.nodes(), ...events]) unread.noteSign(sign);
  state.put(unread.info(version));
  for (const warning of unread.warnings()) options.warn(warning);
  const { otherUsage } = options;
  const usage = metrics && (await completeUsage(metrics, otherUsage && (() => otherUsage(state))));
  if (usage?.problem) options.warn(usage.problem);
  return { state, usage: usage?.sample, events: events.sort(oldestFirst) };
}
