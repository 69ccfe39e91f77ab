import { createRouter, createWebHistory, type RouteRecordRaw, type Router } from 'vue-router';
import { protectDepartures } from './url/query';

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
  { path: 'map', name: 'map', component: () => import('./pages/MapPage.vue'), meta: { title: 'Map', navKey: 'm' } },
  {
    path: 'findings',
    name: 'findings',
    component: () => import('./pages/FindingsPage.vue'),
    meta: { title: 'Findings', navKey: 'f' },
  },
  {
    path: 'findings/:id',
    component: () => import('./pages/FindingPage.vue'),
    props: ({ params: { id } }) => ({ id }),
    meta: { title: 'Finding', section: 'findings' },
  },
  {
    path: 'alerts',
    name: 'alerts',
    component: () => import('./pages/AlertsPage.vue'),
    meta: { title: 'Alerts', navKey: 'a' },
  },
  {
    path: 'workloads',
    name: 'workloads',
    component: () => import('./pages/WorkloadsPage.vue'),
    meta: { title: 'Workloads', navKey: 'w' },
  },
  {
    path: 'workloads/:namespace/:kind/:name',
    component: () => import('./pages/WorkloadPage.vue'),
    props: ({ params: { namespace, kind, name } }) => ({ namespace, kind, name }),
    meta: { section: 'workloads' },
  },
  {
    path: 'pods/:namespace/:name',
    component: () => import('./pages/PodPage.vue'),
    props: ({ params: { namespace, name } }) => ({ namespace, name }),
    meta: { section: 'workloads' },
  },
  {
    path: 'capacity',
    name: 'capacity',
    component: () => import('./pages/CapacityPage.vue'),
    meta: { title: 'Capacity', navKey: 'c' },
  },
  {
    path: 'usage',
    name: 'usage',
    component: () => import('./pages/UsagePage.vue'),
    meta: { title: 'Usage', navKey: 'u' },
  },
  {
    path: 'what-if',
    name: 'what-if',
    component: () => import('./pages/WhatIfPage.vue'),
    meta: { title: 'What-if', navKey: 'i', whatIf: true },
  },
  {
    path: 'nodes/:name',
    name: 'node',
    component: () => import('./pages/NodePage.vue'),
    props: ({ params: { name } }) => ({ name }),
    meta: { section: 'map' },
  },
];

const NotFoundPage = () => import('./pages/NotFoundPage.vue');

export function createDashboardRouter(): Router {
  const router = createRouter({
    history: createWebHistory(new URL(document.baseURI).pathname),
    routes: [
      { path: '/', component: () => import('./pages/HomePage.vue') },
      {
        path: '/clusters/:cluster',
        component: () => import('./frame/ClusterGate.vue'),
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
  protectDepartures(router);
  router.afterEach(({ meta, params }) => {
    document.title = [params['name'] ?? meta.title, params['cluster'], 'Bayplan'].filter(Boolean).join(' · ');
  });
  // After an upgrade, a tab that stayed open asks for chunks that are gone. A server that answers has the new ones.
  router.onError((_error, to, from) => {
    if (from.matched.length === 0) return;
    void fetch('healthz').then(
      () => location.assign(router.resolve(to).href),
      () => undefined,
    );
  });
  return router;
}
