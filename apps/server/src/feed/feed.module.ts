import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module';
import { ClustersModule } from '../clusters/clusters.module';
import { FindingsModule } from '../findings/findings.module';
import { FleetModule } from '../fleet/fleet.module';
import { OperationsModule } from '../operations/operations.module';
import { ReloadModule } from '../reload/reload.module';
import { SettingsModule } from '../settings.module';
import { FeedGateway } from './feed.gateway';

@Module({
  imports: [AccessModule, ClustersModule, FindingsModule, FleetModule, OperationsModule, ReloadModule, SettingsModule],
  providers: [FeedGateway],
})
export class FeedModule {}
