import { Command, Option } from 'commander';
import { roleSchema, type Role } from '@bayplan/api/access';
import { outputOption, type OutputOptions } from '../options';
import { printable, printAnswer } from '../output/terminal';

export const tokenCommand = (): Command =>
  new Command('token')
    .description('make a token for a person or a program, and the configuration that admits it')
    .argument('<name>', 'whose it is')
    .addOption(
      new Option('--role <role>', 'an operator may also change silences').choices(roleSchema.options).default('viewer'),
    )
    .addOption(outputOption())
    .action(async (name: string, options: OutputOptions & { role: Role }) => {
      const { createToken } = await import('@bayplan/server');
      printAnswer(options, { name, role: options.role, ...createToken() }, ({ role, token, hash }) => [
        `The token, which is stored nowhere:\n\n  ${token}`,
        'Add this to the configuration file, and restart Bayplan:',
        printable(`access:\n  tokens:\n    - name: ${JSON.stringify(name)}\n      role: ${role}\n      hash: ${hash}`),
      ]);
    });
