import { codeOf, isFields, messageOf, NotFoundError, UserError } from '@bayplan/cluster';

/** Another process collects this cluster now. Nothing was written. */
export class LeaseLostError extends Error {
  constructor(message = 'Another process has taken over this cluster.') {
    super(message);
  }
}

/** The database could not be reached, or refused. */
export class DatabaseError extends Error {}

/** What Node.js says of a server that is away, and PostgreSQL of one that is starting, stopping or full. */
const DOWN_CODES = /^(ECONN(REFUSED|RESET)|ETIMEDOUT|E(HOST|NET)UNREACH|EAI_AGAIN|57P0[123]|53300)$/;
/** The driver gives these no code. */
const DOWN_MESSAGES = /^(timeout expired|Connection terminated unexpectedly)$/;

/** Whether waiting may help, as it does not with a wrong password, host name or database. */
export function isDown(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.some(isDown);
  return DOWN_CODES.test(codeOf(error) ?? '') || DOWN_MESSAGES.test(messageOf(error));
}

/** Subclasses come first. */
const CLASSES = [LeaseLostError, NotFoundError, UserError];

/** An error as it crosses threads, which would otherwise lose its class. */
export interface Failure {
  readonly classIndex: number;
  readonly message: string;
}

/** One line. A connection that fails on every address of a host has no message of its own. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  const message = isFields(error) && typeof error['message'] === 'string' ? error['message'] : messageOf(error);
  const cause = message
    .replace(/^\s*Invalid `.*` invocation:?/, '')
    .replaceAll(/\s+/g, ' ')
    .replace(/^.*Code: `\w+`\. Message: `(.*)`\s*$/, '$1')
    .trim();
  return cause || (isFields(error) && typeof error['code'] === 'string' ? error['code'] : 'no reason was given');
}

export const toFailure = (error: unknown): Failure => ({
  classIndex: CLASSES.findIndex((errorClass) => error instanceof errorClass),
  message: causeOf(error),
});

export const asDatabaseFailure = ({ message }: Failure): Failure => ({ classIndex: -1, message });

export const fromFailure = ({ classIndex, message }: Failure): Error =>
  new (CLASSES[classIndex] ?? DatabaseError)(classIndex < 0 ? `The database failed: ${message}` : message);
