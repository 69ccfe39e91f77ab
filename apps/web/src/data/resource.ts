import { computed, onScopeDispose, shallowReactive, watch } from 'vue';
import type { Progress } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { ApiError, hearProgress } from './api';
import { CHECKING, onCatchUp, reportDoubt, type Doubt } from './freshness';

export interface Resource<T> {
  readonly data: T | undefined;
  /** Beside data, it means that a refresh failed. */
  readonly error: ApiError | undefined;
  /** The data is missing, or is that of an earlier query or instant. */
  readonly loading: boolean;
  /** Why the data may be out of date. It counts against the whole page. */
  readonly doubt: Doubt | undefined;
  /** Of the request under way, once the server has told of any. */
  readonly progress: Progress | undefined;
  /** Why nothing is being asked. Only `reload`, or another query, goes on from there. */
  readonly halt: 'unasked' | 'cancelled' | undefined;
  /** When the data was asked for, where it is too costly to keep up to date. */
  readonly datedAt: string | undefined;
  reload(): void;
  /** Also stops the server's work, unless somebody else waits for it. */
  cancel(): void;
}

interface Loader<T> extends Resource<T> {
  /** When the data was asked for, unless it is fixed. */
  readonly asOf: string | undefined;
  /** Reloads soon, but no more often than the interval, and less often where answers are slow. */
  invalidate(): void;
}

export type Rationing = 'once' | 'on-request';

interface LoaderOptions {
  /** The least time between refreshes. */
  readonly intervalMs?: number;
  /** Whether the answer cannot change, as for a past instant. */
  readonly isFixed?: () => boolean;
  /** For an answer that is too costly to refresh. `once` asks at once, and `on-request` waits for `reload`. */
  readonly rationing?: () => Rationing | undefined;
}

/** The server spends at most about this share of its time on one resource's refreshes. */
const DUTY = 0.2;
const RETRY_MS = 3000;
/** A refresh is given this long, or three times what the last one took, before it is taken to hang. */
const MIN_TIMEOUT_MS = 10_000;

const pathOf = (key: string | undefined) => key?.split('?')[0];
const mayHeal = ({ status }: ApiError) => status === 0 || status === 429 || status > 500;

/**
 * Loads whatever `keyOf` names, one request at a time; undefined names nothing. Data stays on show while only the part
 * after a question mark changes, and such a change lets the request under way finish, so that dragging shows progress.
 * Long work is not waited for in that way.
 */
export function useLoader<T, Key extends string>(
  keyOf: () => Key | undefined,
  load: (key: Key, signal: AbortSignal) => Promise<T>,
  { intervalMs = 500, isFixed, rationing }: LoaderOptions = {},
): Loader<T> {
  const key = computed(keyOf);
  const state = shallowReactive<{ -readonly [Field in keyof Loader<T>]: Loader<T>[Field] }>({
    data: undefined,
    error: undefined,
    loading: false,
    doubt: undefined,
    asOf: undefined,
    progress: undefined,
    halt: undefined,
    datedAt: undefined,
    cancel: () => halt('cancelled'),
    reload,
    invalidate,
  });
  let underWay: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let deadline: ReturnType<typeof setTimeout> | undefined;
  let timeoutMs = MIN_TIMEOUT_MS;
  let shownKey: string | undefined;
  let outdated = false;
  /** Whether news may have been missed since the latest request was sent. */
  let interrupted = false;
  let restUntil = 0;
  let heardAt = -Infinity;

  const behind = (reason: string): Doubt | undefined =>
    state.data === undefined
      ? undefined
      : { kind: 'behind', title: 'What is on show may be out of date.', reason, asOf: state.asOf };

  function cancel() {
    underWay?.abort();
    clearTimeout(timer);
    clearTimeout(deadline);
    underWay = timer = deadline = undefined;
    state.progress = undefined;
    heardAt = -Infinity;
  }

  function forget() {
    state.data = state.error = state.doubt = state.datedAt = shownKey = undefined;
  }

  function halt(why: Resource<T>['halt']) {
    cancel();
    forget();
    Object.assign(state, { halt: why, loading: false });
  }

  /** Each try gets twice as long, so that an answer which is only slow comes in the end. */
  function limitWait() {
    deadline ??= setTimeout(() => {
      state.doubt = behind('A refresh is taking unusually long.');
      const isAtWork = performance.now() - heardAt < timeoutMs;
      deadline = undefined;
      if (isAtWork) return limitWait();
      timeoutMs *= 2;
      reload();
    }, timeoutMs);
  }

  async function fetchKey(wanted: Key) {
    const { signal } = (underWay = new AbortController());
    const [started, asOf] = [performance.now(), isFixed?.() ? undefined : formatTime(Date.now())];
    outdated = interrupted = false;
    hearProgress(signal, (progress) => {
      if (signal.aborted) return;
      heardAt = performance.now();
      state.progress = progress;
      if (progress && wanted !== key.value) reload();
    });
    // Another query, such as a longer period, may rightly take much longer than the last.
    if (wanted === shownKey) limitWait();
    const outcome = await load(wanted, signal).then(
      (data) => ({ data, error: undefined }),
      (fault: unknown) => {
        const error = fault instanceof ApiError ? fault : new ApiError(500, String(fault));
        return { data: wanted === shownKey && mayHeal(error) ? state.data : undefined, error };
      },
    );
    if (signal.aborted) return;
    const tookMs = performance.now() - started;
    underWay = undefined;
    cancel();
    shownKey = wanted;
    Object.assign(state, outcome, { loading: wanted !== key.value });
    if (outcome.error) state.doubt = behind(outcome.error.message);
    else {
      state.doubt = interrupted ? CHECKING : undefined;
      state.asOf = asOf;
      state.datedAt = rationing?.() && asOf;
      timeoutMs = Math.max(MIN_TIMEOUT_MS, 3 * tookMs);
    }
    const retrying = outcome.error !== undefined && mayHeal(outcome.error);
    restUntil = started + Math.max(retrying ? RETRY_MS : intervalMs, tookMs / DUTY);
    if (state.loading || interrupted) reload();
    else if (outdated || retrying) invalidate();
  }

  function reload() {
    cancel();
    if (state.halt || rationing?.()) {
      forget();
      Object.assign(state, { halt: undefined, loading: key.value !== undefined });
    }
    if (key.value !== undefined) void fetchKey(key.value);
  }

  function invalidate() {
    if (state.halt || rationing?.()) return;
    outdated = true;
    if (!underWay) timer ??= setTimeout(reload, Math.min(restUntil - performance.now(), Math.max(intervalMs, 10_000)));
  }

  watch(
    key,
    (wanted, before) => {
      if (wanted !== undefined && rationing?.() === 'on-request') return halt('unasked');
      state.loading = wanted !== undefined;
      const sameSubject = pathOf(wanted) === pathOf(before);
      if (!sameSubject) forget();
      if (!sameSubject || !underWay || state.progress || rationing?.()) reload();
    },
    { immediate: true },
  );
  onCatchUp(() => {
    if (state.halt || rationing?.()) return;
    if (isFixed?.() && !state.error && !underWay) return;
    interrupted = !isFixed?.();
    if (state.data !== undefined) state.doubt ??= CHECKING;
    // The request under way may be a costly one that is nearly done, or one whose connection is dead.
    if (underWay) limitWait();
    else reload();
  });
  reportDoubt(() => state.doubt);
  onScopeDispose(cancel);
  return state;
}
