import { EVERY_NAMESPACE, NotFoundError, type NamespaceSet } from '@bayplan/common';
import { unknownName } from '@bayplan/format';

/** For a name that begins with its namespace. It keeps the known names, so that a caller is offered only its own. */
export class UnknownNameError extends NotFoundError {
  readonly #messageFor: (visible: NamespaceSet) => string;

  constructor(what: string, name: string, known: Iterable<string>) {
    const all = [...known];
    const messageFor = (visible: NamespaceSet) =>
      unknownName(what, name, visible.isAll ? all : all.filter((key) => visible.has(key.split('/', 1).join())));
    super(messageFor(EVERY_NAMESPACE));
    this.#messageFor = messageFor;
  }

  within(visible: NamespaceSet): NotFoundError {
    return new NotFoundError(this.#messageFor(visible));
  }
}
