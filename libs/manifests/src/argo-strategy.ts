// What the Argo Rollouts controller refuses in a strategy. The API server stores such a Rollout, and it then does nothing.
import { isFields, type Fields } from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import { meantBy } from './misspelling';
import { childPath, type Problem } from './rules/problems';
import type { Report } from './rules/rule';

const OF_BOTH = [
  'maxUnavailable',
  'antiAffinity',
  'scaleDownDelaySeconds',
  'scaleDownDelayRevisionLimit',
  'abortScaleDownDelaySeconds',
];
const OF_CANARY = [
  ...OF_BOTH,
  ...'canaryService stableService steps trafficRouting maxSurge analysis canaryMetadata stableMetadata'.split(' '),
  ...'dynamicStableScale pingPong minPodsPerReplicaSet replicaProgressThreshold'.split(' '),
];
const OF_BLUE_GREEN = [
  ...OF_BOTH,
  ...'activeService previewService previewReplicaCount autoPromotionEnabled autoPromotionSeconds'.split(' '),
  ...'prePromotionAnalysis postPromotionAnalysis previewMetadata activeMetadata'.split(' '),
];
/** A step may have only one of these. */
const EXCLUSIVE_ACTIONS = ['setWeight', 'pause', 'experiment', 'analysis'];
const ROUTED_ACTIONS = ['setCanaryScale', 'setHeaderRoute', 'setMirrorRoute'];
const ACTIONS = [...EXCLUSIVE_ACTIONS, ...ROUTED_ACTIONS, 'plugin'];
const ROUTERS_OF_TWO_SERVICES = ['smi', 'apisix', 'ambassador', 'nginx', 'appMesh', 'traefik'];

const [REQUIRED, PREFERRED] = [
  'requiredDuringSchedulingIgnoredDuringExecution',
  'preferredDuringSchedulingIgnoredDuringExecution',
];
const NEEDS_ROUTING = 'is only for a canary with trafficRouting';

const partOf = (parent: Fields | undefined, field: string) => (isFields(parent?.[field]) ? parent[field] : undefined);

const below =
  (report: Report, part: string): Report =>
  (path, message) =>
    report(path ? `${part}.${path}` : part, message);

const isZero = (amount: unknown) => amount === 0 || (typeof amount === 'string' && /^0+%?$/.test(amount));

const isOutside = (value: unknown, least: number, most: number) =>
  typeof value === 'number' && (value < least || value > most);

/** Any other unknown field may be a newer Argo's. Returns whether there is one. */
function misspelt(given: Fields, known: readonly string[], report: Report): boolean {
  const slips = Object.keys(given).flatMap((field) => {
    const meant = known.includes(field) ? undefined : meantBy(field, known);
    return meant ? { field, meant } : [];
  });
  for (const { field, meant } of slips) report(childPath('', field), `unknown field; the nearest is ${meant}`);
  return slips.length > 0;
}

function antiAffinity(strategy: Fields, report: Report): void {
  const rule = partOf(strategy, 'antiAffinity');
  if (!rule) return;
  const preferred = partOf(rule, PREFERRED);
  const isOne = (rule[REQUIRED] == null) !== (rule[PREFERRED] == null);
  report('antiAffinity', !isOne && `should have either ${REQUIRED} or ${PREFERRED}`);
  report(
    `antiAffinity.${PREFERRED}.weight`,
    preferred && isOutside(preferred['weight'] ?? 0, 1, 100) && 'should be from 1 to 100',
  );
}

function step(given: Fields, routing: Fields | undefined, report: Report): void {
  if (misspelt(given, ACTIONS, report)) return;
  const has = (action: string) => given[action] != null;
  const together = EXCLUSIVE_ACTIONS.filter(has);
  const most = typeof routing?.['maxTrafficWeight'] === 'number' ? routing['maxTrafficWeight'] : 100;
  report('', !ACTIONS.some(has) && 'should have an action, such as "setWeight: 20" or "pause: {}"');
  report('', together.length > 1 && `has ${listed(together)}, which should each be a step of their own`);
  report('setWeight', isOutside(given['setWeight'], 0, most) && `should be from 0 to ${most}`);
  for (const action of ROUTED_ACTIONS) report(action, has(action) && !routing && NEEDS_ROUTING);
}

function needsTwoServices(given: Fields, routing: Fields): boolean {
  const istio = partOf(routing, 'istio');
  const unlessPingPong = routing['alb'] != null || (istio !== undefined && istio['destinationRule'] == null);
  return ROUTERS_OF_TWO_SERVICES.some((router) => routing[router] != null) || (unlessPingPong && !given['pingPong']);
}

function canary(given: Fields, report: Report): void {
  if (misspelt(given, OF_CANARY, report)) return;
  const { maxSurge, maxUnavailable, stableService, canaryService, steps, dynamicStableScale } = given;
  const [routing, hasDelay] = [partOf(given, 'trafficRouting'), given['scaleDownDelaySeconds'] != null];
  report('maxSurge', isZero(maxSurge) && isZero(maxUnavailable) && 'may not be 0 while maxUnavailable is 0');
  report(
    'stableService',
    Boolean(stableService) && stableService === canaryService && 'should differ from canaryService',
  );
  for (const field of routing && needsTwoServices(given, routing) ? ['stableService', 'canaryService'] : [])
    report(field, !given[field] && 'should name a Service, which this trafficRouting needs');
  report('scaleDownDelaySeconds', hasDelay && !routing && NEEDS_ROUTING);
  if (dynamicStableScale === true)
    report('dynamicStableScale', routing ? hasDelay && 'may not be given beside scaleDownDelaySeconds' : NEEDS_ROUTING);
  for (const [index, each] of (Array.isArray(steps) ? (steps as unknown[]) : []).entries())
    step(isFields(each) ? each : {}, routing, below(report, `steps[${index}]`));
  antiAffinity(given, report);
}

function blueGreen(given: Fields, report: Report): void {
  if (misspelt(given, OF_BLUE_GREEN, report)) return;
  const { activeService, previewService } = given;
  if (activeService) report('previewService', activeService === previewService && 'should differ from activeService');
  else report('activeService', 'should name the Service that gets the traffic');
  antiAffinity(given, report);
}

/** Each rule also holds for what `placementFieldsOf` leaves of a valid Rollout. */
export function strategyProblems(rollout: Fields): Problem[] {
  const problems: Problem[] = [];
  const report = below((path, message) => message && problems.push({ path, message }), 'spec.strategy');
  const strategy = partOf(partOf(rollout, 'spec'), 'strategy');
  const [ofCanary, ofBlueGreen] = [partOf(strategy, 'canary'), partOf(strategy, 'blueGreen')];
  if (ofCanary) canary(ofCanary, below(report, 'canary'));
  else if (ofBlueGreen) blueGreen(ofBlueGreen, below(report, 'blueGreen'));
  else if (strategy) report('', 'should have canary or blueGreen');
  return problems;
}
