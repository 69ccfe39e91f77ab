// What a node costs, be it present, gone or yet to come.
import { groupBy, memoise, sumOf } from '@bayplan/common';
import type { PriceListRecord, ResourcePrices } from '../kinds/own-records';
import { capacityTypeOf, classOf, instanceTypeOf, zoneOf } from '../objects/node-classes';
import { labelOf } from '../values/selectors';
import type { Labels, ResourceList } from '../values/types';
import type { ClusterQueries } from './queries';

const NAME = 'prices';
const GIB = 2 ** 30;
/** Sharing a GPU multiplies the resource that a node offers, and leaves this label as it is. */
const PHYSICAL_GPUS_LABEL = 'nvidia.com/gpu.count';

export const ON_DEMAND = 'on-demand';

export interface Machine {
  readonly name?: string;
  readonly labels: Labels;
  readonly allocatable: ResourceList | undefined;
  readonly capacity?: ResourceList;
}

export type PriceListContent = Omit<PriceListRecord, 'kind' | 'uid' | 'namespace' | 'name' | 'labels'>;

export const priceList = (content: PriceListContent): PriceListRecord => ({
  kind: 'PriceList',
  uid: `PriceList/${NAME}`,
  namespace: '',
  name: NAME,
  labels: {},
  ...content,
});

/** Undefined where there are none. No answer then speaks of money. */
export const pricesIn = (view: ClusterQueries): PriceListRecord | undefined => view.get('PriceList', '', NAME);

/** Whole ones, shared ones and slices alike. */
export const gpusIn = (amounts: ResourceList): number =>
  sumOf(Object.entries(amounts), ([name, count]) => (/\/(gpu|gpu\.shared|mig-.+)$/.test(name) ? count : 0));

/** The whole machine is paid for, with what is reserved for its system. */
export function partsOfMachine({ labels, capacity, allocatable }: Machine) {
  const amounts = capacity ?? allocatable ?? {};
  const physical = Number(labelOf(labels, PHYSICAL_GPUS_LABEL));
  return {
    cores: (amounts['cpu'] ?? 0) / 1000,
    gibs: (amounts['memory'] ?? 0) / GIB,
    gpus: Number.isSafeInteger(physical) && physical > 0 ? physical : gpusIn(amounts),
  };
}

/** Tells apart machines of one instance type, or of none. Like machines differ a little in their memory. */
export function sizeOfMachine(machine: Machine): string {
  const { cores, gibs, gpus } = partsOfMachine(machine);
  return [cores, Math.round(gibs), gpus].join('/');
}

export const billingTypeOf = (machine: Machine): string => capacityTypeOf(machine) ?? ON_DEMAND;

const byInstanceType = memoise(({ nodePrices }: PriceListRecord) =>
  groupBy(nodePrices, ({ instanceType = '' }) => instanceType),
);

function ownPriceOf(prices: PriceListRecord, machine: Machine): number | undefined {
  const { exceptions = {} } = prices;
  if (machine.name !== undefined && Object.hasOwn(exceptions, machine.name)) return exceptions[machine.name];
  return byInstanceType(prices)
    .get(instanceTypeOf(machine) ?? '')
    ?.find(
      ({ capacityType, zone, size }) =>
        capacityType === billingTypeOf(machine) &&
        (zone === undefined || zone === zoneOf(machine)) &&
        (size === undefined || size === sizeOfMachine(machine)),
    )?.hourly;
}

/** Undefined where the machine has a price of its own. */
export const resourcePricesFor = (prices: PriceListRecord, machine: Machine): ResourcePrices | undefined =>
  ownPriceOf(prices, machine) === undefined
    ? prices.resourcePrices?.find(({ capacityType }) => capacityType === billingTypeOf(machine))
    : undefined;

/** Undefined where it is not known. Virtual and Fargate nodes have none, since their pods are billed and not they. */
export function hourlyPriceOf(prices: PriceListRecord, machine: Machine): number | undefined {
  if (classOf(machine) !== 'regular') return undefined;
  const rates = resourcePricesFor(prices, machine);
  if (!rates) return ownPriceOf(prices, machine);
  const { cores, gibs, gpus } = partsOfMachine(machine);
  if (cores === 0 || gibs === 0 || (gpus > 0 && rates.gpu === undefined)) return undefined;
  return cores * rates.core + gibs * rates.gib + gpus * (rates.gpu ?? 0);
}
