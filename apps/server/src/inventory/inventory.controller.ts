import { Controller, Get, Param, Query } from '@nestjs/common';
import {
  describeNode,
  describePod,
  describeWorkload,
  requireNode,
  requirePod,
  requireWorkload,
  summarise,
} from '@bayplan/analysis/inventory';
import { atQuerySchema, pageSchema, type AtQuery, type Page } from '@bayplan/api/common';
import {
  nodeSchema,
  nodesQuerySchema,
  podSchema,
  podsQuerySchema,
  summarySchema,
  workloadSchema,
  workloadsQuerySchema,
  type Node,
  type NodesQuery,
  type Pod,
  type PodsQuery,
  type Summary,
  type Workload,
  type WorkloadsQuery,
} from '@bayplan/api/inventory';
import { objectKey, workloadKey } from '@bayplan/cluster';
import { Moments } from '../clusters/moments';
import { Answers, CLUSTER_ROUTE } from '../http/answers';
import { mapPage, pageOf } from '../http/paging';
import { selectNodes, selectPods, selectWorkloads } from './filters';

@Controller(CLUSTER_ROUTE)
export class InventoryController {
  constructor(private readonly moments: Moments) {}

  @Get('summary')
  @Answers("The cluster's totals", summarySchema)
  async summary(
    @Param('cluster') cluster: string,
    @Query({ schema: atQuerySchema }) { at }: AtQuery,
  ): Promise<Summary> {
    const { view, usage } = await this.moments.open(cluster, at);
    return summarise(view, usage);
  }

  @Get('nodes')
  @Answers('Nodes, by name', pageSchema(nodeSchema))
  async nodes(
    @Param('cluster') cluster: string,
    @Query({ schema: nodesQuerySchema }) query: NodesQuery,
  ): Promise<Page<Node>> {
    const { view, usage } = await this.moments.open(cluster, query.at);
    return mapPage(pageOf(selectNodes(view, query), objectKey, query), (node) => describeNode(view, node, usage));
  }

  @Get('nodes/:name')
  @Answers('One node', nodeSchema)
  async node(
    @Param('cluster') cluster: string,
    @Param('name') name: string,
    @Query({ schema: atQuerySchema }) { at }: AtQuery,
  ): Promise<Node> {
    const { view, usage } = await this.moments.open(cluster, at);
    return describeNode(view, requireNode(view, name), usage);
  }

  @Get('pods')
  @Answers('Pods, by namespace and name', pageSchema(podSchema))
  async pods(
    @Param('cluster') cluster: string,
    @Query({ schema: podsQuerySchema }) query: PodsQuery,
  ): Promise<Page<Pod>> {
    const { view, usage } = await this.moments.open(cluster, query.at);
    return mapPage(pageOf(selectPods(view, query), objectKey, query), (pod) => describePod(view, pod, usage));
  }

  @Get('pods/:namespace/:name')
  @Answers('One pod', podSchema)
  async pod(
    @Param('cluster') cluster: string,
    @Param('namespace') namespace: string,
    @Param('name') name: string,
    @Query({ schema: atQuerySchema }) { at }: AtQuery,
  ): Promise<Pod> {
    const { view, usage } = await this.moments.open(cluster, at);
    return describePod(view, requirePod(view, namespace, name), usage);
  }

  @Get('workloads')
  @Answers('Workloads, by namespace, kind and name', pageSchema(workloadSchema))
  async workloads(
    @Param('cluster') cluster: string,
    @Query({ schema: workloadsQuerySchema }) query: WorkloadsQuery,
  ): Promise<Page<Workload>> {
    const { view } = await this.moments.open(cluster, query.at);
    return mapPage(pageOf(selectWorkloads(view, query), workloadKey, query), (ref) => describeWorkload(view, ref));
  }

  @Get('workloads/:namespace/:kind/:name')
  @Answers('One workload', workloadSchema)
  async workload(
    @Param('cluster') cluster: string,
    @Param('namespace') namespace: string,
    @Param('kind') kind: string,
    @Param('name') name: string,
    @Query({ schema: atQuerySchema }) { at }: AtQuery,
  ): Promise<Workload> {
    const { view } = await this.moments.open(cluster, at);
    return describeWorkload(view, requireWorkload(view, { namespace, kind, name }));
  }
}
