import { SEVERITIES, subjectNameOf } from '@bayplan/analysis/findings';
import { nameSchema } from '@bayplan/api/common';
import type { Finding } from '@bayplan/api/findings';
import { describeSetApart, TIER_TITLES } from '@bayplan/api/report-wording';
import type { RiskItem, Risks } from '@bayplan/api/risks';
import { NotFoundError, sumOf, UserError } from '@bayplan/common';
import { counted, formatCount, listed, listedOutOf } from '@bayplan/format';
import { describeFix, leftOut, line, list, paragraph, type Part } from './text';
import { atInput, defineTool, namespaceInputs } from './tool';

const MAX_NAMES = 3;
const MAX_FIXES = 3;
const MAX_CAUSES = 3;

function describeItem(item: RiskItem, index: number): string {
  const { tier, severity, title, why, subjects, subjectCount, findingId, findingCount, domain } = item;
  const names = listedOutOf(subjects.slice(0, MAX_NAMES).map(subjectNameOf), subjectCount);
  return line(
    `${index + 1}. ${TIER_TITLES[tier]}, ${severity}: ${title}${subjectCount > 1 ? `: ${names}` : ''}.`,
    why,
    findingId
      ? `${findingCount > 1 ? `First of ${formatCount(findingCount)} findings` : 'Finding'}: ${findingId}`
      : domain && `To see more, give what_if the step lose-${domain.type} ${domain.name}.`,
  );
}

function describeTally({ severities, setApart, items, total }: Risks): string {
  const count = sumOf(SEVERITIES, (severity) => severities[severity]);
  const tally = SEVERITIES.map((severity) => `${formatCount(severities[severity])} ${severity}`).join(', ');
  const apart = describeSetApart(setApart).map(({ text }) => text);
  return line(
    count > 0 ? `${counted(count, 'finding')}: ${tally}.` : 'No findings.',
    apart.length > 0 && `Set apart: ${listed(apart)}.`,
    leftOut(total - items.length, 'item', 'They rank lower. Name a namespace to see its own.'),
  );
}

function describeFinding(finding: Finding, mostFixes: number): Part[] {
  const { id, severity, message, namespace, evidence, causes, fixes } = finding;
  const pods = (evidence.pods ?? []).map((name) => `${namespace}/${name}`);
  const untold = causes.filter((cause) => !message.includes(cause.message));
  return [
    paragraph(
      line(`Finding ${id}, ${severity}.`, message),
      namespace && pods.length > 0 && line(`Among its pods: ${pods.slice(0, MAX_NAMES).join(', ')}.`),
      list(
        'Causes:',
        untold.map((cause) => `${cause.certain ? 'Certain' : 'Possible'}: ${cause.message}`),
        MAX_CAUSES,
        'cause',
      ),
    ),
    ...fixes.slice(0, mostFixes).map((fix, index) => describeFix(`${index ? 'Or else' : 'Fix'}: ${fix.title}.`, fix)),
    fixes.length === 0 && 'No fix was found that holds in simulation.',
    leftOut(fixes.length - mostFixes, 'alternative'),
  ];
}

export const whatIsAtRisk = defineTool({
  name: 'what_is_at_risk',
  title: 'What is at risk',
  description:
    'What is down, or one failure from an outage: up to ten risks, worst first, with the cause and a checked fix of ' +
    'the first. With "finding", the causes and fixes of that one.',
  input: {
    ...namespaceInputs,
    finding: nameSchema.optional().describe('The ID of a finding, from an earlier answer or from an alert'),
    at: atInput,
  },
  async answer(ask, { namespace, namespaceSelector, finding: id, at }) {
    if (id && (namespace ?? namespaceSelector)) throw new UserError('Give either a finding or namespaces.');
    if (id) return describeFinding(await ask('findings/{id}', { id, at }), MAX_FIXES);
    const risks = await ask('risks', { namespace, namespaceSelector, at });
    const leadId = risks.items[0]?.findingId;
    const lead =
      leadId &&
      (await ask('findings/{id}', { id: leadId, at }).catch((error: unknown) => {
        // It has cleared since it was listed.
        if (!(error instanceof NotFoundError)) throw error;
      }));
    return [
      line(
        risks.narrowedTo && `This is about ${risks.narrowedTo.description}.`,
        risks.verdict.message,
        describeTally(risks),
      ),
      ...risks.items.map(describeItem),
      ...(lead ? describeFinding(lead, 1) : []),
    ];
  },
});
