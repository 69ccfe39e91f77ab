import { ServiceUnavailableException } from '@nestjs/common';
import { chooseNamespaces, type ChosenNamespaces } from '@bayplan/analysis/inventory';
import type { NamespaceFilter } from '@bayplan/api/namespace-filter';
import type { Read } from './read';

/** For questions about stored rows, which need the cluster only for its namespaces' labels. Those are the present's. */
export function chosenNow({ cluster, visible }: Read, filter: NamespaceFilter): ChosenNamespaces {
  if (filter.namespaceSelector !== undefined && !cluster.hasSynced) {
    throw new ServiceUnavailableException(
      `Namespaces cannot be chosen by label, since the cluster "${cluster.name}" has not been read yet.`,
    );
  }
  return chooseNamespaces({ view: cluster.view, visible }, filter);
}
