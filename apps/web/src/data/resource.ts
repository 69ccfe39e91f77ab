import { computed, onScopeDispose, shallowReactive, watch } from 'vue';
import { ApiError } from './api';

export interface Resource<T> {
  readonly data: T | undefined;
  /** Beside data, it means that a refresh failed. */
  readonly error: ApiError | undefined;
  /** The data is missing, or is that of an earlier query or instant. */
  readonly loading: boolean;
  reload(): void;
}

interface Loader<T> extends Resource<T> {
  /** Reloads soon, but no more often than the interval, and less often where answers are slow. */
  invalidate(): void;
}

/** The server spends at most about this share of its time on one resource's refreshes. */
const DUTY = 0.2;
const RETRY_MS = 3000;

const pathOf = (key: string | undefined) => key?.split('?')[0];
const mayHeal = ({ status }: ApiError) => status === 0 || status === 429 || status > 500;

/**
 * Loads whatever `keyOf` names, one request at a time; undefined names nothing. Data stays on show while only the part
 * after a question mark changes, and such a change lets the request under way finish, so that dragging shows progress.
 */
export function useLoader<T>(
  keyOf: () => string | undefined,
  load: (key: string, signal: AbortSignal) => Promise<T>,
  intervalMs = 500,
): Loader<T> {
  const key = computed(keyOf);
  const state = shallowReactive<{ -readonly [Field in keyof Loader<T>]: Loader<T>[Field] }>({
    data: undefined,
    error: undefined,
    loading: false,
    reload,
    invalidate,
  });
  let underWay: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let shownKey: string | undefined;
  let outdated = false;
  let restUntil = 0;

  function cancel() {
    underWay?.abort();
    clearTimeout(timer);
    underWay = timer = undefined;
  }

  async function fetchKey(wanted: string) {
    const { signal } = (underWay = new AbortController());
    const started = performance.now();
    outdated = false;
    const outcome = await load(wanted, signal).then(
      (data) => ({ data, error: undefined }),
      (fault: unknown) => {
        const error = fault instanceof ApiError ? fault : new ApiError(500, String(fault));
        return { data: wanted === shownKey && mayHeal(error) ? state.data : undefined, error };
      },
    );
    if (signal.aborted) return;
    underWay = undefined;
    shownKey = wanted;
    Object.assign(state, outcome, { loading: wanted !== key.value });
    const retrying = outcome.error !== undefined && mayHeal(outcome.error);
    restUntil = started + Math.max(retrying ? RETRY_MS : intervalMs, (performance.now() - started) / DUTY);
    if (state.loading) reload();
    else if (outdated || retrying) invalidate();
  }

  function reload() {
    cancel();
    if (key.value !== undefined) void fetchKey(key.value);
  }

  function invalidate() {
    outdated = true;
    if (!underWay) timer ??= setTimeout(reload, Math.min(restUntil - performance.now(), Math.max(intervalMs, 10_000)));
  }

  watch(
    key,
    (wanted, before) => {
      state.loading = wanted !== undefined;
      const sameSubject = pathOf(wanted) === pathOf(before);
      if (!sameSubject) state.data = state.error = undefined;
      if (!sameSubject || !underWay) reload();
    },
    { immediate: true },
  );
  onScopeDispose(cancel);
  return state;
}
