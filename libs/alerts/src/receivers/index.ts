import type { ReceiverType } from '@bayplan/api/alerts-config';
import { alertmanager } from './alertmanager';
import type { ReceiverFormat } from './format';
import { slack } from './slack';
import { webhook } from './webhook';

export const FORMATS: Readonly<Record<ReceiverType, ReceiverFormat>> = { slack, webhook, alertmanager };
