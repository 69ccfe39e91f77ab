// `needs` is left out because it imports vitest, which scripts such as the benchmarks cannot load.
export { BayplanServer, type ServeOptions } from './bayplan-server';
export { launchChromium } from './chromium';
export { bayplanJson, runBayplan } from './cli';
export { ControlPlane, type SchedulerLogRecord } from './control-plane';
export { Dice } from './dice';
export { KubeApiError } from './kube-api';
export { type KubeObject, route } from './kube-routes';
export { kubeTime, runningStatus, startKubelets } from './kubelets';
export { type MetricsApi, startMetricsApi } from './metrics-api';
export { freePort, listen } from './ports';
export { Postgres, query } from './postgres';
export { Daemon, outputOf, runProgram } from './processes';
export { type ReceivedRequest, Receiver } from './receiver';
export { scratch } from './scratch';
export { Stage } from './stage';
export { TcpProxy } from './tcp-proxy';
export { toolPath } from './tools';
export { until } from './until';
