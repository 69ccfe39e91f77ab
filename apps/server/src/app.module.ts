import { Module } from '@nestjs/common';
import { DigestsModule } from './digests/digests.module';
import { FeedModule } from './feed/feed.module';
import { PricesModule } from './prices/prices.module';
import { QuestionsModule } from './questions/questions.module';

/** The two ways in: the REST API and the socket. Each imports the features that it needs. Prices reach them in the view. */
@Module({ imports: [QuestionsModule, FeedModule, PricesModule, DigestsModule] })
export class AppModule {}
