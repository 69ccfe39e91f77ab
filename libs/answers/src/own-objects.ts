import { identityOf } from '@bayplan/analysis/lint';
import type { Fields } from '@bayplan/cluster';
import { ForbiddenError, type NamespaceSet } from '@bayplan/common';

/** It looks at no cluster, so that its refusal cannot tell what exists. */
export function requireOwnObject(object: Fields, fallback: string | undefined, visible: NamespaceSet): void {
  if (visible.isAll) return;
  const { kind, namespace, name } = identityOf(object, fallback);
  if (kind === 'PersistentVolume')
    throw new ForbiddenError(
      "A PersistentVolume may be any team's, so it takes access to every namespace. Leave it out.",
    );
  const home = kind === 'Namespace' ? name : namespace;
  if (!home || visible.has(home)) return;
  const hint = home === 'default' && fallback === undefined ? ' Give a namespace for the objects that name none.' : '';
  throw new ForbiddenError(`A ${kind} of the manifests is outside the namespaces that you may see.${hint}`);
}
