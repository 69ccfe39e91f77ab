import { worstFirst, type Finding } from '@bayplan/analysis/findings';
import { identityOf, lint, screen, type LintContext, type Manifests } from '@bayplan/analysis/lint';
import type { LintAnswer, LintFinding, LintRequest } from '@bayplan/api/lint';
import { EVERY_NAMESPACE, finish } from '@bayplan/common';
import { counted, listed } from '@bayplan/format';
import { loadSchemas, statedVersion } from '@bayplan/manifests';
import { readLocated, type LocatedObject } from '@bayplan/sources/manifests';
import { requireOwnObject } from './own-objects';

const manifestsOf = (located: readonly LocatedObject[], namespace: string | undefined): Manifests => ({
  objects: located.map(({ object, template }) => ({ object, isFromChart: template !== undefined })),
  namespace,
});

function locate(finding: Finding, at: LocatedObject | undefined, field: string, fallback?: string): LintFinding {
  if (!at) throw new RangeError(`${finding.id} is about no object of the manifests`);
  const { kind, namespace, name } = identityOf(at.object, fallback);
  const object = { kind, namespace: namespace || null, name };
  const { file, template = null } = at;
  return { ...finding, location: { file, line: at.lineOf(field), template, object, field: field || null } };
}

const notesOnFiles = (passedOver: readonly string[]) =>
  passedOver.length > 0
    ? [`Passed over ${counted(passedOver.length, 'file')} without Kubernetes objects: ${listed(passedOver, 2)}.`]
    : [];

export async function lintFiles(
  { files, namespace }: LintRequest,
  context: Omit<LintContext, 'schemas'>,
): Promise<LintAnswer> {
  const { located, passedOver } = await context.run(readLocated(files));
  for (const { object } of located) requireOwnObject(object, namespace, context.visible ?? EVERY_NAMESPACE);
  const schemas = await loadSchemas();
  const { findings, notes, judged, changed } = await lint(manifestsOf(located, namespace), { ...context, schemas });
  function* locateAll() {
    const all: LintFinding[] = [];
    for (const { site, ...finding } of findings) {
      all.push(locate(finding, located[site.index], site.field, namespace));
      yield;
    }
    return all;
  }
  return {
    findings: await context.run(locateAll()),
    notes: [...notesOnFiles(passedOver), ...notes],
    objects: { read: located.length, judged, changed },
  };
}

/**
 * The same answer from a server, which is sent only what placement depends on. Whole objects are validated here. Each
 * that is sent has a line of its own, so the server's line says which it means.
 */
export async function lintRemotely(
  { files, namespace }: LintRequest,
  kubernetesVersion: string | undefined,
  ask: (request: LintRequest) => Promise<LintAnswer>,
): Promise<LintAnswer> {
  const { located, passedOver } = finish(readLocated(files));
  const target = { schemas: await loadSchemas(), version: statedVersion(kubernetesVersion) ?? {} };
  const { findings, notes, candidates, refused } = finish(screen(manifestsOf(located, namespace), target));
  const text = candidates.map(({ fields }) => JSON.stringify(fields)).join('\n');
  const answer = text ? await ask({ files: [{ name: 'manifests', text }], namespace }) : undefined;
  const own = findings.map(({ site, ...finding }) => locate(finding, located[site.index], site.field, namespace));
  const theirs = (answer?.findings ?? []).map(({ location: { line, field }, ...finding }) =>
    locate(finding as Finding, located[candidates[line - 1]?.index ?? -1], field ?? '', namespace),
  );
  return {
    findings: [...own, ...theirs].sort(worstFirst),
    notes: [...new Set([...notesOnFiles(passedOver), ...notes, ...(answer?.notes ?? [])])],
    objects: {
      read: located.length,
      judged: candidates.length + refused,
      changed: (answer?.objects.changed ?? 0) + refused,
    },
  };
}
