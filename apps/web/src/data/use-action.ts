import { shallowReactive } from 'vue';
import { ApiError } from './api';

/** A request that changes something: one at a time, with its failure kept for the reader. */
export function useAction<Input>(act: (input: Input) => Promise<void>) {
  const action = shallowReactive({ busy: false, error: '', run });
  async function run(input: Input) {
    if (action.busy) return;
    Object.assign(action, { busy: true, error: '' });
    try {
      await act(input);
    } catch (fault) {
      if (!(fault instanceof ApiError)) throw fault;
      action.error = fault.message;
    } finally {
      action.busy = false;
    }
  }
  return action;
}
