import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { configSchema, type Config } from '@bayplan/api/config';
import { messageOf, UserError } from '@bayplan/cluster';

export async function loadConfig(file: string | undefined): Promise<Config> {
  try {
    return configSchema.parse(file ? (parse(await readFile(file, 'utf8')) ?? {}) : {});
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error)}`);
  }
}
