const timeFormat = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat('en-GB', options);
  return (time: string | number) => format.format(new Date(time));
};

// In the reader's own time zone.
export const formatClock = timeFormat({ hour: '2-digit', minute: '2-digit' });
export const formatTimeOfDay = timeFormat({ hour: '2-digit', minute: '2-digit', second: '2-digit' });
export const formatDay = timeFormat({ day: 'numeric', month: 'short' });
export const formatDate = timeFormat({ day: 'numeric', month: 'short', year: 'numeric' });
export const formatDayAndClock = timeFormat({ day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });
export const formatInstant = timeFormat({
  day: 'numeric',
  month: 'short',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  timeZoneName: 'short',
});
