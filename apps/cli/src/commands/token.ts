import { Command, InvalidArgumentError, Option } from 'commander';
import { namespacePatternSchema, roleSchema, tokenNameSchema, type Role } from '@bayplan/api/access';
import { outputOption, type OutputOptions } from '../options';
import { printable, printAnswer } from '../output/terminal';

function tokenName(text: string): string {
  if (tokenNameSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('Expected 1 to 100 characters.');
}

function namespace(text: string): string {
  if (namespacePatternSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('Expected names of namespaces, separated by commas.');
}

function cluster(text: string): string {
  if (text) return text;
  throw new InvalidArgumentError('Expected names of clusters, separated by commas.');
}

/** The flag may be repeated too. */
const listOf =
  (item: (text: string) => string) =>
  (text: string, earlier: string[] = []) => [...earlier, ...text.split(',').map((each) => item(each.trim()))];

interface TokenOptions extends OutputOptions {
  readonly role: Role;
  readonly namespace?: string[];
  readonly cluster?: string[];
}

export const tokenCommand = (): Command =>
  new Command('token')
    .description('make a token for a person or a program, and the configuration that admits it')
    .argument('<name>', 'whose it is', tokenName)
    .addOption(
      new Option('--role <role>', 'an operator may also change silences').choices(roleSchema.options).default('viewer'),
    )
    .option('-n, --namespace <names>', 'limit it to these namespaces; * stands for any text', listOf(namespace))
    .option('--cluster <names>', 'limit it to these clusters; * stands for any text', listOf(cluster))
    .addOption(outputOption())
    .action(async (name: string, options: TokenOptions) => {
      const limits = { clusters: options.cluster, namespaces: options.namespace };
      const lines = Object.entries(limits).map(([key, list]) =>
        list ? `      ${key}: ${JSON.stringify(list)}\n` : '',
      );
      const { createToken } = await import('@bayplan/server');
      printAnswer(options, { name, role: options.role, ...limits, ...createToken() }, ({ role, token, hash }) => [
        `The token, which is stored nowhere:\n\n  ${token}`,
        'Add this to the configuration file. A running Bayplan takes it within seconds:',
        printable(
          `access:\n  tokens:\n    - name: ${JSON.stringify(name)}\n      role: ${role}\n${lines.join('')}      hash: ${hash}`,
        ),
      ]);
    });
