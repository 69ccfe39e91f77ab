import { createRouter, createWebHistory, type RouteRecordRaw, type Router } from 'vue-router';
import ClusterGate from './frame/ClusterGate.vue';
import HomePage from './pages/HomePage.vue';
import MapPage from './pages/MapPage.vue';
import NotFoundPage from './pages/NotFoundPage.vue';
import { later } from './ui/later';

const AlertsPage = later(() => import('./pages/AlertsPage.vue'));
const CapacityPage = later(() => import('./pages/CapacityPage.vue'));
const FindingPage = later(() => import('./pages/FindingPage.vue'));
const FindingsPage = later(() => import('./pages/FindingsPage.vue'));
const IncidentPage = later(() => import('./pages/IncidentPage.vue'));
const ManifestsPage = later(() => import('./pages/ManifestsPage.vue'));
const NodePage = later(() => import('./pages/NodePage.vue'));
const OverviewPage = later(() => import('./pages/OverviewPage.vue'));
const PlanPage = later(() => import('./pages/PlanPage.vue'));
const PodPage = later(() => import('./pages/PodPage.vue'));
const UsagePage = later(() => import('./pages/UsagePage.vue'));
const WhatIfPage = later(() => import('./pages/WhatIfPage.vue'));
const WorkloadPage = later(() => import('./pages/WorkloadPage.vue'));
const WorkloadsPage = later(() => import('./pages/WorkloadsPage.vue'));

declare module 'vue-router' {
  interface RouteMeta {
    title?: string;
    /** Puts the page in the navigation and the palette. `g` and then this key goes to it. */
    navKey?: string;
    /** The name of the navigation's page that this one belongs under. */
    section?: string;
    /** The page shows an imagined cluster, and the badge says so. */
    whatIf?: boolean;
  }
}

/** Under /clusters/:cluster, in the order of the navigation. */
export const CLUSTER_PAGES: readonly RouteRecordRaw[] = [
  { path: 'map', name: 'map', component: MapPage, meta: { title: 'Map', navKey: 'm' } },
  { path: 'overview', name: 'overview', component: OverviewPage, meta: { title: 'Overview', navKey: 'o' } },
  {
    path: 'findings',
    name: 'findings',
    component: FindingsPage,
    meta: { title: 'Findings', navKey: 'f' },
  },
  {
    path: 'findings/:id',
    component: FindingPage,
    props: ({ params: { id } }) => ({ id }),
    meta: { title: 'Finding', section: 'findings' },
  },
  { path: 'plan', name: 'plan', component: PlanPage, meta: { title: 'Plan', navKey: 'p' } },
  {
    path: 'alerts',
    name: 'alerts',
    component: AlertsPage,
    meta: { title: 'Alerts', navKey: 'a' },
  },
  {
    path: 'incidents',
    redirect: ({ params, query }) => ({ name: 'alerts', params, query: { ...query, tab: 'incidents' } }),
  },
  {
    path: 'incidents/:id',
    component: IncidentPage,
    props: ({ params: { id } }) => ({ id }),
    meta: { title: 'Incident', section: 'alerts' },
  },
  {
    path: 'workloads',
    name: 'workloads',
    component: WorkloadsPage,
    meta: { title: 'Workloads', navKey: 'w' },
  },
  {
    path: 'workloads/:namespace/:kind/:name',
    component: WorkloadPage,
    props: ({ params: { namespace, kind, name } }) => ({ namespace, kind, name }),
    meta: { section: 'workloads' },
  },
  {
    path: 'pods/:namespace/:name',
    component: PodPage,
    props: ({ params: { namespace, name } }) => ({ namespace, name }),
    meta: { section: 'workloads' },
  },
  {
    path: 'capacity',
    name: 'capacity',
    component: CapacityPage,
    meta: { title: 'Capacity', navKey: 'c' },
  },
  {
    path: 'usage',
    name: 'usage',
    component: UsagePage,
    meta: { title: 'Usage', navKey: 'u' },
  },
  {
    path: 'what-if',
    name: 'what-if',
    component: WhatIfPage,
    meta: { title: 'What-if', navKey: 'i', whatIf: true },
  },
  {
    path: 'what-if/manifests',
    component: ManifestsPage,
    meta: { title: 'Check manifests', section: 'what-if', whatIf: true },
  },
  {
    path: 'nodes/:name',
    name: 'node',
    component: NodePage,
    props: ({ params: { name } }) => ({ name }),
    meta: { section: 'map' },
  },
];

export function createDashboardRouter(): Router {
  const router = createRouter({
    history: createWebHistory(new URL(document.baseURI).pathname),
    routes: [
      { path: '/', component: HomePage },
      {
        path: '/clusters/:cluster',
        component: ClusterGate,
        props: true,
        children: [
          { path: '', name: 'cluster', redirect: { name: 'map' } },
          ...CLUSTER_PAGES,
          { path: ':unknown(.+)', component: NotFoundPage },
        ],
      },
      { path: '/:unknown(.+)', component: NotFoundPage },
    ],
  });
  router.afterEach(({ meta, params }) => {
    document.title = [params['name'] ?? meta.title, params['cluster'], 'Bayplan'].filter(Boolean).join(' · ');
  });
  return router;
}
