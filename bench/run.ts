// docs/performance.md describes the methods.
import { cpus, totalmem } from 'node:os';
import { Command, InvalidArgumentError, Argument, Option } from 'commander';
import { STORES } from '../test/support';
import { analyses } from './analyses';
import { check } from './check';
import { churn } from './churn';
import { embedded } from './embedded';
import { flood } from './flood';
import { Bench, type Options } from './harness/bench';
import { prometheus } from './prometheus';
import { longWork } from './long-work';
import { objective } from './objective';
import { pages } from './pages';
import { ruleCost } from './rule-cost';
import { scaling } from './scaling';
import { shapes } from './shapes';
import { startup } from './startup';
import { whatIf } from './what-if';

// In running order. The last five share one large cluster, which `shapes` wrecks.
const BENCHMARKS = {
  startup,
  prometheus,
  check,
  'what-if': whatIf,
  'rule-cost': ruleCost,
  embedded,
  flood,
  objective,
  'long-work': longWork,
  scaling,
  analyses,
  pages,
  churn,
  shapes,
};
const NAMES = Object.keys(BENCHMARKS);

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Expected a number above 0.');
}

const command = new Command('npm run bench --')
  .addArgument(new Argument('[name...]', 'by default, all but startup and prometheus').choices(NAMES))
  .option('--nodes <count>', 'of the large cluster, with 30 pods each; other sizes are in proportion', positive, 5000)
  .option('--seconds <count>', 'of churn; other durations are in proportion', positive, 600)
  .option('--rate <count>', 'pod changes a second', positive, 2000)
  .option('--clients <count>', 'of the socket feed', positive, 100)
  .option('--days <count>', 'of usage that prometheus reads', positive, 14)
  .addOption(new Option('--store <name>', 'that it reads them from').choices(STORES).default('victoria-metrics'))
  .option('--no-browser', 'leave the dashboard out of churn and long-work')
  .option('--screenshots <folder>', 'write a picture of each page that is weighed there')
  .option('--profile <folder>', 'write a CPU profile of the server there, for each stretch that is measured')
  .parse();

const bench = new Bench({ ...command.opts<Options>(), isSizeGiven: command.getOptionValueSource('nodes') === 'cli' });
const wanted =
  command.args.length > 0 ? command.args : NAMES.filter((name) => name !== 'startup' && name !== 'prometheus');
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (!wanted.includes(name)) continue;
  console.error(`${name}, from ${Math.round(process.uptime())} s`);
  await bench.attempt(`\`${name}\``, () => benchmark(bench));
}
await bench.stop();

const hardware = `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
const invocation = ['npm run bench', ...(process.argv.length > 2 ? ['--', ...process.argv.slice(2)] : [])].join(' ');
console.log(`\`${invocation}\` took ${Math.round(process.uptime())} s on ${hardware}, Node ${process.version}.\n`);
console.log(bench.table());
process.exit(bench.metAll ? 0 : 1);
