import { agree, counted } from '@bayplan/format';

/** `lesser` findings are those below the severity that gets steps. */
type Tally = Readonly<Record<'steps' | 'cleared' | 'left' | 'lesserCleared' | 'lesserLeft' | 'brought', number>>;

function leadOf({ steps, cleared, left, lesserCleared }: Tally): string {
  if (steps === 0) return left > 0 ? `No step was found for ${counted(left, 'finding')}.` : 'No step is needed.';
  const all = counted(cleared + left, 'finding');
  const [does, what] = cleared > 0 ? ['clear', left > 0 ? `${cleared} of ${all}` : all] : ['ease', `some of ${all}`];
  const also =
    lesserCleared > 0
      ? `, and ${agree(steps, 'clears', 'clear')} ${counted(lesserCleared, 'less severe one')} besides`
      : '';
  return `${counted(steps, 'step')} ${agree(steps, `${does}s`, does)} ${what}${also}.`;
}

export function summaryOf(tally: Tally): string {
  const { steps, left, lesserLeft, brought } = tally;
  const sentences = [
    leadOf(tally),
    brought > 0 && `${agree(steps, 'It brings', 'They bring')} ${counted(brought, 'new finding')}.`,
    lesserLeft > 0 &&
      `${counted(lesserLeft, `${steps + left > 0 ? 'other ' : ''}finding`)} ${agree(lesserLeft, 'is', 'are')} below the severity that gets steps.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
