/** FNV-1a. Rollups store its results, so it cannot change. */
export function hashText(text: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 0x01000193);
  return value >>> 0;
}

/** PostgreSQL refuses a NUL, a terminal obeys an escape, and half a surrogate pair cannot be put in a URL. */
const UNFIT = /(?![\t\n])[\p{Cc}\p{Cs}]/gu;
const NOT_PLAIN = /[^ -~]/;
const UNFIT_IN_NAME = /[\t\n]|^\.\.?$/g;
const PLAIN_NAME = /^\w[ -~]*$/;

/** Text that can be stored, printed and linked to, whoever wrote it. */
export function cleanText(text: string, maxLength: number): string {
  if (text.length <= maxLength && !NOT_PLAIN.test(text)) return text;
  const cut = text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
  return cut.replace(UNFIT, '\uFFFD');
}

/**
 * The name itself where it is fit to be a key and a part of a path. Otherwise its start and a hash of the whole, so
 * that different names stay different. `unfit` matches the characters to replace.
 */
export function cleanName(name: string, maxLength: number, unfit = UNFIT_IN_NAME): string {
  if (unfit === UNFIT_IN_NAME && name.length <= maxLength && PLAIN_NAME.test(name)) return name;
  const cleaned = cleanText(name, maxLength).replace(unfit, '\uFFFD');
  if (cleaned === name) return name;
  const suffix = `~${hashText(name).toString(16)}`;
  return cleanText(cleaned, maxLength - suffix.length) + suffix;
}
