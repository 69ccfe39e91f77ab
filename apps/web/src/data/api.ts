import type { Page, Problem } from '@bayplan/api/common';
// Only types: the table itself would bring zod into the bundle.
import type { BodyOf, ClusterQuestion, ItemOf, ParametersOf, QuestionName, ResponseTo } from '@bayplan/api/questions';
import { ASKS_FOR_PROGRESS, readAnswer } from '@bayplan/api/progress';
import type { Progress } from '@bayplan/common';
import { routeOf, urlOf } from '@bayplan/api/routes';

/** Sent to the window when the server asks for sign-in. */
export const SIGNED_OUT = 'bayplan:signed-out';

/** Sent to the window when the server refuses a request, which may mean that it refuses them all. */
export const FORBIDDEN = 'bayplan:forbidden';

const MAX_PAGE_ITEMS = 1000;

export class ApiError extends Error {
  constructor(
    /** Zero where the server did not answer. */
    readonly status: number,
    message: string,
    /** The server's own document, where it sent one. */
    readonly problem?: Partial<Problem>,
  ) {
    super(message);
  }
}

/** A question with its parameters. It is text, so that a loader can use it as its key, and its type gives the answer's. */
export type Query<Name extends QuestionName> = string & { readonly question: Name };

/** A method other than GET comes before the URL, as it does in a question's name. Empty parameters are left out. */
export function queryOf<Name extends QuestionName>(name: Name, parameters: ParametersOf<Name>): Query<Name> {
  const url = urlOf(name, Object.fromEntries(Object.entries(parameters).filter(([, value]) => (value ?? '') !== '')));
  const { method } = routeOf(name);
  return (method === 'GET' ? url : `${method} ${url}`) as Query<Name>;
}

export const clusterQuery = <Name extends ClusterQuestion>(
  cluster: string,
  name: Name,
  parameters: ParametersOf<Name>,
) => queryOf(name, Object.assign({ cluster }, parameters));

/** The same list, from a cursor on. */
export function pageQuery<Name extends QuestionName>(query: Query<Name>, limit: number, cursor?: string): Query<Name> {
  const [path, search] = query.split('?');
  const parameters = new URLSearchParams(search);
  parameters.set('limit', String(Math.min(MAX_PAGE_ITEMS, limit)));
  if (cursor) parameters.set('cursor', cursor);
  return `${path}?${parameters}` as Query<Name>;
}

type ProgressListener = (progress: Progress | undefined) => void;

const progressListeners = new WeakMap<AbortSignal, ProgressListener>();

/** Each request that is made with this signal then asks for progress. The listener hears at least every few seconds. */
export const hearProgress = (signal: AbortSignal, listener: ProgressListener): void =>
  void progressListeners.set(signal, listener);

interface RequestOptions<Name extends QuestionName> {
  body?: BodyOf<Name>;
  signal?: AbortSignal;
}

/** Rejects with an ApiError that people can read. */
export async function request<Name extends QuestionName>(
  query: Query<Name>,
  { body, signal }: NoInfer<RequestOptions<Name>> = {},
): Promise<ResponseTo<Name>> {
  const [url = '', method] = query.split(' ').reverse();
  const onProgress = signal && progressListeners.get(signal);
  const headers = {
    ...(onProgress && ASKS_FOR_PROGRESS),
    ...(body !== undefined && { 'content-type': 'application/json' }),
  };
  const unreachable = (): never => {
    const isLate = signal?.aborted && signal.reason?.name === 'TimeoutError';
    throw new ApiError(0, `The Bayplan server ${isLate ? 'is not answering' : 'cannot be reached'}.`);
  };
  const response = await fetch(url, { method, signal, headers, body: JSON.stringify(body) }).catch(unreachable);
  const { status, body: answer } = await readAnswer(response, (progress) => onProgress?.(progress)).catch(unreachable);
  if (status < 300) return (answer ?? unreachable()) as ResponseTo<Name>;
  if (status === 401) dispatchEvent(new Event(SIGNED_OUT));
  if (status === 403) dispatchEvent(new Event(FORBIDDEN));
  // A proxy's error page is no problem document.
  const problem = (answer ?? undefined) as Partial<Problem> | undefined;
  throw new ApiError(status, problem?.detail ?? `The server answered with status ${status}.`, problem);
}

const QUICK_ANSWER_MS = 6000;

/** For a route that costs the server nothing, so that a long wait means that it hangs. */
export function requestQuickly<Name extends QuestionName>(
  query: Query<Name>,
  options: NoInfer<RequestOptions<Name>> = {},
) {
  const signal = AbortSignal.any([AbortSignal.timeout(QUICK_ANSWER_MS), options.signal ?? []].flat());
  return request(query, { ...options, signal });
}

/** Follows a list's pages until it has this many items, or the list ends. */
export async function requestFirst<Name extends QuestionName>(query: Query<Name>, count: number, signal?: AbortSignal) {
  const items: ItemOf<Name>[] = [];
  for (let cursor: string | undefined; ;) {
    const page = (await request(pageQuery(query, count - items.length, cursor), { signal })) as unknown as Page<
      ItemOf<Name>
    >;
    items.push(...page.items);
    if (page.next === null || items.length >= count) return { items, more: page.next !== null };
    cursor = page.next;
  }
}
