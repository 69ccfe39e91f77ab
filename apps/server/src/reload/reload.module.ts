import { Module } from '@nestjs/common';
import { OperationsModule } from '../operations/operations.module';
import { SettingsModule } from '../settings.module';
import { ReloadAnswers } from './reload.answers';
import { Reloads } from './reloads';

@Module({
  imports: [OperationsModule, SettingsModule],
  providers: [ReloadAnswers, Reloads],
  exports: [ReloadAnswers, Reloads],
})
export class ReloadModule {}
