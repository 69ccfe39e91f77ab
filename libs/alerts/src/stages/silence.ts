import type { Silence, SilenceMatch } from '@bayplan/api/alerts';
import { subjectOf, type BareFinding } from '../alert';

export interface SilenceRecord {
  readonly id: string;
  readonly match: SilenceMatch;
  readonly comment: string;
  readonly createdBy: string | null;
  readonly startsAt: number;
  readonly endsAt: number;
}

export const silenceState = ({ startsAt, endsAt }: SilenceRecord, now: number): Silence['state'] =>
  now >= endsAt ? 'expired' : now < startsAt ? 'scheduled' : 'active';

const covers = (match: SilenceMatch, finding: BareFinding) =>
  (!match.namespace || match.namespace === finding.namespace) &&
  (!match.workload || (finding.workload !== null && match.workload === subjectOf(finding))) &&
  (!match.rule || match.rule === finding.rule) &&
  (!match.finding || match.finding === finding.id);

export const silencesOver = (finding: BareFinding, silences: readonly SilenceRecord[], now: number): SilenceRecord[] =>
  silences.filter((silence) => silenceState(silence, now) === 'active' && covers(silence.match, finding));
