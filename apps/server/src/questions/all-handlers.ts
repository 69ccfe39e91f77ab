import { Injectable } from '@nestjs/common';
import { VIEW_ANSWERS, type ViewQuestion } from '@bayplan/answers';
import type { InputOf } from '@bayplan/api/questions';
import { AccessAnswers } from '../access/access.answers';
import { AlertsAnswers } from '../alerts/alerts.answers';
import { CapacityAnswers } from '../capacity/capacity.answers';
import type { Read } from '../clusters/read';
import { AnswerContexts } from '../contexts/answer-contexts';
import { ExplanationsAnswers } from '../explanations/explanations.answers';
import { FindingsAnswers } from '../findings/findings.answers';
import { FleetAnswers } from '../fleet/fleet.answers';
import { HistoryAnswers } from '../history/history.answers';
import type { Handlers } from '../http/handlers';
import { IncidentsAnswers } from '../incidents/incidents.answers';
import { ReloadAnswers } from '../reload/reload.answers';
import { SimulationsAnswers } from '../simulations/simulations.answers';

function viewHandlers(contexts: AnswerContexts): Pick<Handlers, ViewQuestion> {
  const handlerOf =
    <Name extends ViewQuestion>(name: Name) =>
    async (read: Read, input: InputOf<Name>) =>
      VIEW_ANSWERS[name](await contexts.open(read), input);
  const names = Object.keys(VIEW_ANSWERS) as ViewQuestion[];
  return Object.fromEntries(names.map((name) => [name, handlerOf(name)])) as unknown as Pick<Handlers, ViewQuestion>;
}

/** The function that answers each question. The compiler names a question that has none. */
@Injectable()
export class AllHandlers {
  readonly byName: Handlers;

  constructor(
    contexts: AnswerContexts,
    access: AccessAnswers,
    alerts: AlertsAnswers,
    capacity: CapacityAnswers,
    explanations: ExplanationsAnswers,
    findings: FindingsAnswers,
    fleet: FleetAnswers,
    history: HistoryAnswers,
    incidents: IncidentsAnswers,
    reload: ReloadAnswers,
    simulations: SimulationsAnswers,
  ) {
    this.byName = {
      // First, since a feature may wrap one of them.
      ...viewHandlers(contexts),
      ...access.handlers,
      ...alerts.handlers,
      ...capacity.handlers,
      ...explanations.handlers,
      ...findings.handlers,
      ...fleet.handlers,
      ...history.handlers,
      ...incidents.handlers,
      ...reload.handlers,
      ...simulations.handlers,
    };
  }
}
