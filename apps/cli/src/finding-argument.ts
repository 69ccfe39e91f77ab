import { InvalidArgumentError } from 'commander';

export function findingIdArgument(text: string): string {
  if (/^[^:]+:[^:]*:[^:]+:./s.test(text)) return text;
  throw new InvalidArgumentError(
    "Expected a finding's ID, such as node-colocation:shop:Deployment:web. To search, use findings --text; name a file with -f.",
  );
}
