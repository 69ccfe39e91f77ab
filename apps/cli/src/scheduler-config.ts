import { readFile } from 'node:fs/promises';
import type { Option } from 'commander';
import { parse } from 'yaml';
import { messageOf, UserError } from '@bayplan/cluster';
import { DEFAULT_SCHEDULER_CONFIG, readSchedulerConfig, type SchedulerConfig } from '@bayplan/scheduler';
import { setting } from './options';

export interface SchedulerOptions {
  readonly schedulerConfig?: string;
}

export const schedulerConfigOption = (): Option =>
  setting('--scheduler-config <file>', "the cluster's KubeSchedulerConfiguration, where it is not the default");

export async function loadSchedulerConfig({ schedulerConfig: file }: SchedulerOptions): Promise<SchedulerConfig> {
  if (!file) return DEFAULT_SCHEDULER_CONFIG;
  try {
    return readSchedulerConfig(parse(await readFile(file, 'utf8')));
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error)}`);
  }
}
