import { Gauge, type Registry } from 'prom-client';

interface GaugeDescription<Label extends string> {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly Label[];
}

/** A gauge that is emptied and filled at each scrape, so that it has no series for what has gone. */
export function registerScrapedGauge<const Label extends string>(
  registry: Registry,
  description: GaugeDescription<Label>,
  fill: (gauge: Gauge<Label>) => void,
): void {
  const gauge: Gauge<Label> = new Gauge({
    ...description,
    registers: [registry],
    collect() {
      gauge.reset();
      fill(gauge);
    },
  });
}
