import { Command } from 'commander';
import { alertsCommand } from './commands/alerts';
import { capacityCommand } from './commands/capacity';
import { checkCommand } from './commands/check';
import { costCommand } from './commands/cost';
import { doctorCommand } from './commands/doctor';
import { eventsCommand } from './commands/events';
import { explainCommand } from './commands/explain';
import { exportCommand } from './commands/export';
import { findingsCommand } from './commands/findings';
import { importCommand } from './commands/import';
import { incidentsCommand } from './commands/incidents';
import { lintCommand } from './commands/lint';
import { mcpCommand } from './commands/mcp';
import { planCommand } from './commands/plan';
import { removalsCommand } from './commands/removals';
import { reportCommand } from './commands/report';
import { serveCommand } from './commands/serve';
import { silencesCommand } from './commands/silences';
import { simulateCommand } from './commands/simulate';
import { snapshotCommand } from './commands/snapshot';
import { tokenCommand } from './commands/token';
import { usageCommand } from './commands/usage';
import { VERSION } from './version';

export const createProgram = (): Command =>
  new Command('bayplan')
    .description('Where pods are, why, and what to run when replicas share a fate.')
    .version(VERSION)
    .addCommand(serveCommand())
    .addCommand(checkCommand())
    .addCommand(findingsCommand())
    .addCommand(planCommand())
    .addCommand(reportCommand())
    .addCommand(explainCommand())
    .addCommand(simulateCommand())
    .addCommand(lintCommand())
    .addCommand(capacityCommand())
    .addCommand(usageCommand())
    .addCommand(costCommand())
    .addCommand(incidentsCommand())
    .addCommand(eventsCommand())
    .addCommand(removalsCommand())
    .addCommand(silencesCommand())
    .addCommand(alertsCommand())
    .addCommand(mcpCommand())
    .addCommand(tokenCommand())
    .addCommand(exportCommand())
    .addCommand(importCommand())
    .addCommand(snapshotCommand())
    .addCommand(doctorCommand());
