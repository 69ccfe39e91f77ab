import { Global, Module } from '@nestjs/common';
import { Rollups } from './rollups';

@Global()
@Module({ providers: [Rollups], exports: [Rollups] })
export class RollupsModule {}
