import type { ReceiverConfig } from '@bayplan/api/alerts-config';
import { post, type Outcome } from '../delivery/post';
import type { Digest, DigestContent } from '../messages/digest';
import { Links } from '../messages/links';
import { newId } from '../model/alert';
import { FORMATS } from '../receivers';
import type { Reach } from './reach';

interface Occasion {
  readonly receiver: ReceiverConfig;
  readonly reach: Reach;
  readonly cluster: string;
  readonly publicUrl: string;
  readonly time: number;
}

/** Slack drops a link that is much longer. */
const MAX_NAMES_CHARACTERS = 1500;

/** The body of the request. A receiver whose type takes no digest has none. */
export function composeDigest({ receiver, reach, cluster, publicUrl, time }: Occasion, content: DigestContent) {
  const names = (reach.part && content.report?.narrowedTo?.namespaces.join(',')) ?? '';
  const namespace = names && names.length <= MAX_NAMES_CHARACTERS ? names : reach.namespaces.join(',');
  const digest: Digest = { cluster, time, url: new Links(publicUrl, cluster).overview(namespace), ...content };
  const body = FORMATS[receiver.type].renderDigest?.(digest);
  return body && JSON.stringify(body);
}

/** One attempt, whatever the receiver's schedule. */
export const sendDigest = (occasion: Occasion, content: DigestContent): Promise<Outcome> =>
  post(occasion.receiver, { id: `msg_${newId(occasion.time)}`, body: composeDigest(occasion, content) ?? '' });
