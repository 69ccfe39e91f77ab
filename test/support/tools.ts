import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const INSTALLED = join(homedir(), '.cache/bayplan/tools/bin');
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

interface Lookup {
  /** An environment variable that overrides the search. */
  setting?: string;
  names?: string[];
  folders?: () => string[];
  source: string;
}

function debianPostgres(): string[] {
  const majors = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  return majors.toSorted((a, b) => Number(b) - Number(a)).map((major) => join(DEBIAN_POSTGRES, major, 'bin'));
}

const kube = (source: string): Lookup => ({ setting: 'KUBE_BIN', source });

const TOOLS = {
  etcd: kube("conda-forge's etcd"),
  kubectl: kube("conda-forge's kubernetes-client"),
  'kube-apiserver': kube("conda-forge's kubernetes-server"),
  'kube-scheduler': kube("conda-forge's kubernetes-server"),
  'kube-controller-manager': kube("conda-forge's kubernetes-server"),
  postgres: { setting: 'POSTGRES_BIN', folders: debianPostgres, source: "Debian's postgresql" },
  chromium: {
    setting: 'CHROMIUM_BIN',
    // The whole browser draws its own toolbar for each tab that a test opens, which costs more than the page does.
    names: ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', 'Google Chrome'],
    folders: () => ['/Applications/Google Chrome.app/Contents/MacOS'],
    source: "Debian's chromium-headless-shell",
  },
  alertmanager: { names: ['prometheus-alertmanager', 'alertmanager'], source: "Debian's prometheus-alertmanager" },
  prometheus: { source: "Debian's prometheus" },
  'victoria-metrics': { source: "Debian's victoria-metrics" },
  promtool: { source: "Debian's prometheus" },
  'mkfs.ext4': { folders: () => ['/usr/sbin', '/sbin'], source: "Debian's e2fsprogs" },
  openssl: { source: "Debian's openssl" },
  helm: { source: "conda-forge's kubernetes-helm" },
  'docker-compose': { source: "conda-forge's docker-compose" },
} satisfies Record<string, Lookup>;

export type Tool = keyof typeof TOOLS;

/** Looks in the folder that the tool's setting names, then where `scripts/install-test-tools.sh` puts it, then on PATH. */
export function findTool(tool: Tool): string | undefined {
  const { setting, names = [tool], folders }: Lookup = TOOLS[tool];
  const chosen = setting && process.env[setting];
  return [chosen, INSTALLED, ...(process.env.PATH?.split(delimiter) ?? []), ...(folders?.() ?? [])]
    .flatMap((folder) => (folder ? names.map((name) => join(folder, name)) : []))
    .find((file) => existsSync(file));
}

export function howToGet(tool: Tool): string {
  const { setting, source }: Lookup = TOOLS[tool];
  return `install ${source}, or put its folder on PATH${setting ? ` or in ${setting}` : ''}`;
}

export function toolPath(tool: Tool): string {
  const file = findTool(tool);
  if (!file) throw new Error(`${tool} was not found: ${howToGet(tool)}`);
  return file;
}
