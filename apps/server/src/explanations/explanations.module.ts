import { Module } from '@nestjs/common';
import { ExplanationsController } from './explanations.controller';
import { ModelChecks } from './model-checks';

@Module({ controllers: [ExplanationsController], providers: [ModelChecks] })
export class ExplanationsModule {}
