import { Command, InvalidArgumentError, Option } from 'commander';
import { roleSchema, tokenNameSchema, type Role } from '@bayplan/api/access';
import { outputOption, type OutputOptions } from '../options';
import { printable, printAnswer } from '../output/terminal';

function tokenName(text: string): string {
  if (tokenNameSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('Expected 1 to 100 characters.');
}

export const tokenCommand = (): Command =>
  new Command('token')
    .description('make a token for a person or a program, and the configuration that admits it')
    .argument('<name>', 'whose it is', tokenName)
    .addOption(
      new Option('--role <role>', 'an operator may also change silences').choices(roleSchema.options).default('viewer'),
    )
    .addOption(outputOption())
    .action(async (name: string, options: OutputOptions & { role: Role }) => {
      const { createToken } = await import('@bayplan/server');
      printAnswer(options, { name, role: options.role, ...createToken() }, ({ role, token, hash }) => [
        `The token, which is stored nowhere:\n\n  ${token}`,
        'Add this to the configuration file. A running Bayplan takes it within seconds:',
        printable(`access:\n  tokens:\n    - name: ${JSON.stringify(name)}\n      role: ${role}\n      hash: ${hash}`),
      ]);
    });
