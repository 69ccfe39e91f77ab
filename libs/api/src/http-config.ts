import { z } from 'zod';

const isDecodable = (text: string) => {
  try {
    const { username, password } = new URL(text);
    return typeof decodeURIComponent(username + password) === 'string';
  } catch {
    return false;
  }
};

export const urlSchema = z
  .url({ protocol: /^https?$/, error: 'Expected an http or https URL', abort: true })
  .refine(isDecodable, 'Expected a percent-encoded user name and password');

export const headersSchema = z
  .record(
    z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'Expected the name of an HTTP header'),
    z
      .string()
      .trim()
      .regex(/^[\t\x20-\x7E]*$/, 'Expected one line of ASCII text'),
  )
  .optional();
