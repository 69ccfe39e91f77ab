import { useCluster } from '../data/cluster';
import { doubt } from '../data/freshness';
import { csvFileName } from './csv';
import { saveFile } from './save-file';

/** Gives a function that saves a table of the cluster on show. */
export function useCsvDownload(): (table: string, csv: string) => void {
  const cluster = useCluster();
  function instant(): number {
    // What is on show of a cluster that has been lost is as old as the last contact.
    const past = cluster.at ?? doubt.value?.asOf;
    return past ? Date.parse(past) : cluster.now;
  }
  // Without the byte order mark, Excel reads UTF-8 as the local code page.
  return (table, csv) => saveFile(csvFileName(cluster.name, table, instant()), 'text/csv', '\ufeff', csv);
}
