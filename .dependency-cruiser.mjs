/** What each package's source may import from this repository: `code` freely, and `types` with `import type` alone. */
const MAY_IMPORT = {
  'libs/common': { code: [] },
  'libs/format': { code: [] },
  'libs/cluster': { code: [] },
  'libs/scheduler': { code: ['libs/cluster'] },
  'libs/manifests': { code: ['libs/cluster'] },
  'libs/simulator': { code: ['libs/cluster', 'libs/scheduler'] },
  'libs/analysis': { code: ['libs/cluster', 'libs/scheduler', 'libs/simulator', 'libs/manifests'] },
  'libs/api': { code: [], types: ['libs/cluster', 'libs/scheduler', 'libs/analysis'] },
  'libs/proxy': { code: [] },
  'libs/slices': { code: [] },
  'libs/prometheus': { code: ['libs/cluster', 'libs/analysis', 'libs/proxy', 'libs/slices'], types: ['libs/api'] },
  'libs/sources': { code: ['libs/cluster', 'libs/simulator', 'libs/proxy', 'libs/slices'] },
  'libs/history': { code: ['libs/cluster', 'libs/slices'], types: ['libs/analysis', 'libs/alerts'] },
  'libs/alerts': { code: ['libs/api', 'libs/proxy', 'libs/slices'] },
  'libs/answers': {
    code: ['libs/cluster', 'libs/scheduler', 'libs/analysis', 'libs/manifests', 'libs/api', 'libs/sources'],
  },
  'libs/mcp': { code: ['libs/cluster', 'libs/analysis', 'libs/api', 'libs/slices'] },
  'apps/server': { code: ['libs'] },
  'apps/cli': { code: ['libs', 'apps/server'] },
  'apps/web': { code: ['libs/api'] },
};

/** Every package may import these. */
const SHARED = ['libs/common', 'libs/format'];

const PURE = '^libs/(common|format|cluster|manifests|scheduler|simulator|analysis)/';

const TEST_CODE = '^(bench|test|apps/[^/]+/test|libs/[^/]+/test)/';

const folders = (names) => names.map((name) => `^${name}/`);
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

function packageRules([folder, { code, types = [] }]) {
  const name = folder.replace('/', '-');
  const from = { path: `^${folder}/src/` };
  return [
    rule(`${name}-imports`, from, { path: '^(apps|libs)/', pathNot: folders([folder, ...SHARED, ...code, ...types]) }),
    ...(types.length > 0
      ? [rule(`${name}-imports-types-only`, from, { path: folders(types), dependencyTypesNot: ['type-only'] })]
      : []),
  ];
}

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).flatMap(packageRules),
    rule('package-has-no-boundaries', { pathNot: folders(Object.keys(MAY_IMPORT)), path: '^(apps|libs)/' }, {}),
    rule(
      'only-sources-uses-the-kubernetes-client',
      { pathNot: '^libs/sources/' },
      // Its models are the schemas that manifests are validated against.
      { path: 'node_modules/@kubernetes/', pathNot: '/gen/models/', dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'only-history-uses-the-database',
      { pathNot: '^libs/history/' },
      {
        path: [
          'node_modules/(@prisma|@electric-sql|@types/pg|prisma|pg|pglite-prisma-adapter)/',
          '^libs/history/src/generated/',
        ],
      },
    ),
    rule('pure-libraries-use-no-builtins', { path: PURE }, { dependencyTypes: ['core'] }),
    rule('pure-libraries-use-no-nest', { path: PURE }, { path: 'node_modules/@nestjs/' }),
    rule(
      'server-is-loaded-on-demand',
      { path: '^apps/cli/' },
      { path: '^apps/server/', dependencyTypesNot: ['type-only', 'dynamic-import'] },
    ),
    rule(
      'mcp-is-loaded-on-demand',
      { path: '^apps/', pathNot: ['^apps/server/src/mcp/exchange', '^apps/cli/src/mcp/'] },
      {
        path: [
          '^libs/mcp/',
          'node_modules/@modelcontextprotocol/',
          '^apps/server/src/mcp/exchange',
          '^apps/cli/src/mcp/',
        ],
        dependencyTypesNot: ['type-only', 'dynamic-import'],
      },
    ),
    rule('source-imports-no-test-code', {}, { path: TEST_CODE }),
    // Type-only imports count too. scripts/check-boundaries.mjs adds the cycles between a library's folders.
    rule('no-file-cycles', {}, { circular: true }),
    // An import that is not resolved would slip past every other rule.
    rule('imports-resolve', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: ['node_modules', '^libs/history/src/generated/', TEST_CODE] },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default', 'types'],
      mainFields: ['module', 'main', 'types'],
    },
    skipAnalysisNotInRules: true,
  },
};
