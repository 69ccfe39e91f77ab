export const UNKNOWN = '–';

export const formatCount = (count: number): string => count.toLocaleString('en-US');

/** "1 node", "2 nodes". */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : plural}`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** For a reason that the server gives as a fragment. */
export const sentence = (text: string | null): string => (text ? capitalised(text).replace(/(?<![.!?])$/, '.') : '');

export const shareOf = (part: number | null | undefined, whole: number): number | null =>
  part == null || whole <= 0 ? null : part / whole;

/** A little is not none. */
export const formatPercent = (share: number | null): string =>
  share === null ? UNKNOWN : share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`;

const threeFigures = (amount: number) =>
  amount.toLocaleString('en-US', {
    maximumFractionDigits: Math.abs(amount) >= 100 ? 0 : Math.abs(amount) >= 10 ? 1 : 2,
  });

/** "250m", "1.5 cores". */
export function formatCpu(millis: number | null | undefined): string {
  if (millis == null) return UNKNOWN;
  if (millis === 0) return '0';
  if (Math.abs(millis) < 1000) return `${Math.round(millis)}m`;
  const cores = threeFigures(millis / 1000);
  return `${cores} ${cores === '1' ? 'core' : 'cores'}`;
}

const BINARY_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export function formatBytes(bytes: number | null | undefined): string {
  if (bytes == null) return UNKNOWN;
  const power = Math.max(0, Math.min(BINARY_UNITS.length - 1, Math.floor(Math.log2(Math.abs(bytes) || 1) / 10)));
  return `${threeFigures(bytes / 1024 ** power)} ${BINARY_UNITS[power]}`;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** "40s", "12m", "3h 5m", "6d". */
export function formatDuration(ms: number): string {
  const whole = (unit: number) => Math.floor(Math.max(0, ms) / unit);
  if (ms < MINUTE) return `${whole(SECOND)}s`;
  if (ms < HOUR) return `${whole(MINUTE)}m`;
  if (ms >= 2 * DAY) return `${whole(DAY)}d`;
  const minutes = ms < 10 * HOUR ? whole(MINUTE) % 60 : 0;
  return minutes ? `${whole(HOUR)}h ${minutes}m` : `${whole(HOUR)}h`;
}

/** For the API and the URL. */
export const rfc3339 = (time: number): string => new Date(time).toISOString();

const timeFormat = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat('en-GB', options);
  return (time: string | number) => format.format(new Date(time));
};

// In the reader's own time zone.
export const formatClock = timeFormat({ hour: '2-digit', minute: '2-digit' });
export const formatTimeOfDay = timeFormat({ hour: '2-digit', minute: '2-digit', second: '2-digit' });
export const formatDay = timeFormat({ day: 'numeric', month: 'short' });
export const formatDayAndClock = timeFormat({ day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });
export const formatInstant = timeFormat({
  day: 'numeric',
  month: 'short',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  timeZoneName: 'short',
});
