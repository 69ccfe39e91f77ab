/** Something that the user can put right. Its message names the cause, and is shown without a stack trace. */
export class UserError extends Error {}

/** The user named something that they may not see or change, whether or not it exists. */
export class ForbiddenError extends UserError {}

/** The user named something that does not exist. */
export class NotFoundError extends UserError {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Such as ENOENT. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error ? String(error.code) : undefined;
