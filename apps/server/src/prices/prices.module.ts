import { Module } from '@nestjs/common';
import { ClustersModule } from '../clusters/clusters.module';
import { SettingsModule } from '../settings.module';
import { PriceReaders } from './price-readers';

@Module({ imports: [ClustersModule, SettingsModule], providers: [PriceReaders] })
export class PricesModule {}
