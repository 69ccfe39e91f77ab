import { InvalidArgumentError, Option } from 'commander';

/** A flag that can also be given in the environment: `--data-dir` as `BAYPLAN_DATA_DIR`. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  const variable = `BAYPLAN_${option.name().toUpperCase().replaceAll('-', '_')}`;
  // Commander would turn a switch on for any value at all.
  return option.isBoolean() && /^(|0|false)$/i.test(process.env[variable] ?? 'unset') ? option : option.env(variable);
}

/** Its variable takes a list, separated by commas. */
export const repeatable = (option: Option): Option =>
  option.argParser((value, earlier: string[] | undefined) =>
    option.envVar && value === process.env[option.envVar] ? value.split(',') : [...(earlier ?? []), value],
  );

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };

export interface OutputOptions {
  readonly output: 'table' | 'json';
}

export const outputOption = (): Option =>
  new Option('-o, --output <format>', 'how to print the answer').choices(['table', 'json']).default('table');

export const configOption = (): Option => setting('--config <file>', 'a YAML configuration file');
