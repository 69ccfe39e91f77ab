import { Controller, Get, Param, Query } from '@nestjs/common';
import { explainPod } from '@bayplan/analysis/explain';
import {
  explanationQuerySchema,
  explanationSchema,
  type Explanation,
  type ExplanationQuery,
} from '@bayplan/api/explanation';
import { runInSlices } from '@bayplan/slices';
import { Moments } from '../clusters/moments';
import { Answers, CLUSTER_ROUTE } from '../http/answers';
import { ClientSignal } from '../http/client-signal';
import { Settings } from '../settings';
import { ModelChecks } from './model-checks';

@Controller(CLUSTER_ROUTE)
export class ExplanationsController {
  constructor(
    private readonly moments: Moments,
    private readonly settings: Settings,
    private readonly checks: ModelChecks,
  ) {}

  @Get('pods/:namespace/:name/explanation')
  @Answers('Why a pod is on its node, or on none; for a deleted pod too', explanationSchema)
  async explanation(
    @Param('cluster') cluster: string,
    @Param('namespace') namespace: string,
    @Param('name') name: string,
    @Query({ schema: explanationQuerySchema }) { at, uid }: ExplanationQuery,
    @ClientSignal() signal: AbortSignal,
  ): Promise<Explanation> {
    const { view, past } = await this.moments.open(cluster, at, signal);
    const work = await explainPod({ view: view.fork(), past }, { namespace, name, uid }, this.settings.scheduler);
    const explanation = await runInSlices(work, signal);
    if (explanation.agreement) this.checks.count(cluster, explanation.uid, explanation.agreement.outcome);
    return explanation;
  }
}
