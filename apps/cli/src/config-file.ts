import { configSchema, type Config } from '@bayplan/api/config';
import { parseSelector } from '@bayplan/cluster';
import { counted } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import { ConfigDocument, readConfigText } from './config/document';
import { expandVariables, overrideFromEnvironment, type Environment } from './config/environment';
import { withOidcFilesLocated } from './config/oidc';
import { problemsOfPools } from './config/pools';
import { formatPath, formatSteps, problemsOf, type Problem } from './config/problems';

const MAX_PROBLEMS = 10;

/** The schema cannot read a selector itself, since the dashboard shares its library. */
const checkedSchema = configSchema.superRefine(({ objectives }, context) => {
  for (const [i, { selector = '' }] of objectives.entries()) {
    try {
      parseSelector(selector);
    } catch {
      const message = 'Expected a label selector, such as app=web or tier in (a,b)';
      context.addIssue({ code: 'custom', path: ['objectives', i, 'selector'], message });
    }
  }
});

export const loadConfig = async (file: string | undefined, env: Environment = process.env): Promise<Config> =>
  configIn(file ? ConfigDocument.parse(file, await readConfigText(file)) : undefined, env);

/**
 * The file's settings, and over them the environment's. An error gives each fault's key and line, and never a value,
 * since any value may be a secret in the wrong place.
 */
export function configIn(document: ConfigDocument | undefined, env: Environment = process.env): Config {
  const { value, unset } = expandVariables(document?.value ?? {}, env);
  const overridden = overrideFromEnvironment(value, env);
  const result = checkedSchema.safeParse(value, { reportInput: true });

  const overrideOf = ({ path }: Problem) => overridden.find((key) => key.path.every((part, i) => part === path[i]));
  const isUnset = ({ path }: Problem) => unset.some((other) => formatPath(other.path) === formatPath(path));
  const faults = result.success ? problemsOfPools(result.data) : result.error.issues.flatMap(problemsOf);
  const problems = [
    ...unset.filter((problem) => !overrideOf(problem)),
    ...faults.filter((problem) => overrideOf(problem) || !isUnset(problem)),
  ];
  if (result.success && problems.length === 0) return withOidcFilesLocated(result.data, document?.file);

  const lines = problems
    .map((problem) => {
      const { path, key, message } = problem;
      const override = overrideOf(problem);
      if (override)
        return { line: 0, text: `${override.variable}${formatSteps(path.slice(override.path.length))}: ${message}` };
      const line = document?.lineOf(key === undefined ? path : [...path, key]) ?? 1;
      return { line, text: [`${document?.file}:${line}`, formatPath(path), message].filter(Boolean).join(': ') };
    })
    .sort((a, b) => a.line - b.line)
    .map(({ text }) => text);
  const more = lines.length > MAX_PROBLEMS ? [`and ${counted(lines.length - MAX_PROBLEMS, 'more fault')}`] : [];
  throw new UserError([...lines.slice(0, MAX_PROBLEMS), ...more].join('\n'));
}
