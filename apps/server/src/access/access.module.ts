import { Module } from '@nestjs/common';
import { HistoryModule } from '../history/history.module';
import { SettingsModule } from '../settings.module';
import { AccessAnswers } from './access.answers';
import { Callers } from './callers';
import { OidcController } from './oidc/oidc.controller';
import { RequestGuard } from './request-guard';
import { SignOuts } from './sign-outs';
import { SocketAuth } from './socket-auth';

@Module({
  imports: [HistoryModule, SettingsModule],
  controllers: [OidcController],
  providers: [AccessAnswers, Callers, RequestGuard, SignOuts, SocketAuth],
  exports: [AccessAnswers, RequestGuard, SocketAuth],
})
export class AccessModule {}
