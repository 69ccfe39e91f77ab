import { Option } from 'commander';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';

// With both, a command's options hold a `NamespaceFilter`. `what` is as in "only the findings of".

export const namespaceOption = (what: string): Option =>
  new Option('-n, --namespace <names>', `${what} these namespaces, as in shop,pay-*; repeatable`).argParser(
    (names, earlier: string | undefined) => (earlier === undefined ? names : `${earlier},${names}`),
  );

export const namespaceSelectorOption = (): Option =>
  new Option('--namespace-selector <selector>', 'likewise, for the namespaces with these labels, as in team=payments');

export const namespaceFilterOf = ({ namespace, namespaceSelector }: NamespaceFilter): NamespaceFilter => ({
  namespace,
  namespaceSelector,
});

export const isNarrowed = ({ namespace, namespaceSelector }: NamespaceFilter): boolean =>
  (namespace ?? namespaceSelector) !== undefined;
