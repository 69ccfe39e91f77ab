import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { z } from 'zod';

export const CLUSTER_ROUTE = 'api/v1/clusters/:cluster';

/** Puts a route in the OpenAPI document, and sets its status. */
export const Answers = (summary: string, schema: z.ZodType, status = 200): MethodDecorator =>
  applyDecorators(
    HttpCode(status),
    ApiOperation({ summary }),
    ApiResponse({ status, description: summary, standardSchema: schema }),
  );

export const DASHBOARD_TAG = 'Dashboard';

/** Marks routes that exist only to draw the dashboard, and so may change with it. */
export const ForDashboard = (): MethodDecorator & ClassDecorator => ApiTags(DASHBOARD_TAG);
