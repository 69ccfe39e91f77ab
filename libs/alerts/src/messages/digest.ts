import type { Report } from '@bayplan/api/report';

/** A report, or a sentence that says why there is none. */
export type DigestContent = { readonly report: Report } | { readonly report: null; readonly unavailable: string };

/** A receiver's scheduled report, before it is put in that receiver's form. */
export type Digest = DigestContent & {
  readonly cluster: string;
  readonly time: number;
  /** The overview, narrowed as far as an address can say. */
  readonly url: string;
};
