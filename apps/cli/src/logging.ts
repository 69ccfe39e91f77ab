import { pino, type DestinationStream, type Logger } from 'pino';
import { printable } from './output/terminal';

export interface LogOptions {
  readonly logLevel: string;
  readonly logFormat?: 'json' | 'text';
}

interface LogLine {
  time: string;
  level: string;
  msg?: string;
  cluster?: string;
  err?: { stack?: string };
}

const forPeople: DestinationStream = {
  write(json) {
    const { time, level, msg, cluster, err } = JSON.parse(json) as LogLine;
    const parts = [
      new Date(time).toTimeString().slice(0, 8),
      level !== 'info' && `${level}:`,
      cluster && `[${cluster}]`,
      msg,
    ];
    process.stderr.write(`${printable(parts.filter(Boolean).join(' ') + (err?.stack ? `\n${err.stack}` : ''))}\n`);
  },
};

export function createLog({ logLevel, logFormat = process.stderr.isTTY ? 'text' : 'json' }: LogOptions): Logger {
  return pino(
    {
      level: logLevel,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    logFormat === 'text' ? forPeople : process.stderr,
  );
}
