import { z } from 'zod';
import { callerSchema, signInSchema, signInWaysSchema } from '../access';
import type { Questions } from './question';

export const ACCESS_QUESTIONS = {
  '/me': {
    summary: 'Who is asking',
    tag: 'Access',
    role: 'viewer',
    scope: 'caller',
    answer: callerSchema,
  },
  '/sign-in': {
    summary: 'The ways to sign in',
    tag: 'Access',
    role: 'anyone',
    scope: 'caller',
    answer: signInWaysSchema,
  },
  'POST /sign-in': {
    summary: 'Exchanges a token for a cookie that lasts a week',
    tag: 'Access',
    role: 'anyone',
    scope: 'caller',
    body: signInSchema,
    answer: callerSchema,
  },
  'POST /sign-out': {
    summary: 'Ends the sign-in, so that no copy of its cookie works',
    tag: 'Access',
    role: 'anyone',
    scope: 'caller',
    answer: z.object({
      providerUrl: z.string().nullable().describe("The page that ends the OpenID provider's own session"),
    }),
  },
} as const satisfies Questions;
