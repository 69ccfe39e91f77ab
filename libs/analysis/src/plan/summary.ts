import { agree, counted } from '@bayplan/format';

/** `eased` are among those `left`. `lesser` findings are below the severity that gets steps. */
type Tally = Readonly<
  Record<'steps' | 'cleared' | 'left' | 'eased' | 'lesserCleared' | 'lesserLeft' | 'brought', number>
>;

function leadOf({ steps, cleared, left, eased }: Tally): string {
  if (steps === 0) return left > 0 ? `No step was found for ${counted(left, 'finding')}.` : 'No step is needed.';
  const all = counted(cleared + left, 'finding');
  const parts = [
    cleared > 0 && `${agree(steps, 'clears', 'clear')} ${left > 0 ? `${cleared} of ${all}` : all}`,
    eased > 0 && `${agree(steps, 'makes', 'make')} ${cleared > 0 ? eased : `${eased} of ${all}`} less severe`,
  ];
  return `${counted(steps, 'step')} ${parts.filter(Boolean).join(', and ') || `${agree(steps, 'clears', 'clear')} none of ${all}`}.`;
}

export function summaryOf(tally: Tally): string {
  const { steps, lesserCleared, lesserLeft, brought } = tally;
  const sentences = [
    leadOf(tally),
    brought > 0 && `${agree(steps, 'It brings', 'They bring')} ${counted(brought, 'new finding')}.`,
    lesserCleared > 0 && `${counted(lesserCleared, 'lesser finding')} ${agree(lesserCleared, 'goes', 'go')} too.`,
    lesserLeft > 0 && `${counted(lesserLeft, 'lesser finding')} ${agree(lesserLeft, 'was', 'were')} not planned for.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
