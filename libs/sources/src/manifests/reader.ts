import { isFields, type Fields } from '@bayplan/cluster';
import { UserError, type Work } from '@bayplan/common';
import { DocumentReader } from '../files/documents';
import { describeFault, ObjectFinder } from '../files/objects';
import { parseYaml } from '../files/parse-yaml';
import type { DocumentSink } from '../json/splitter';
import { SyntaxFault } from '../json/syntax';
import { kubectlYaml } from './kubectl-yaml';

const CHUNK_BYTES = 16 * 1024;

const explained = (error: unknown, name: string) =>
  error instanceof SyntaxFault ? new UserError(`${describeFault(name, error)}.`) : error;

interface ManifestSink {
  /** A document starts on this line. */
  readonly begin?: (line: number) => void;
  readonly object: (raw: Fields) => void;
  /** A value that is no Kubernetes object. */
  readonly other: (value: unknown) => void;
}

/** Reads what is to be applied as kubectl would. One reader serves one request, whose aliases it limits. */
export class ManifestReader {
  readonly #options = kubectlYaml();

  readonly #parseYaml = (text: string, lineOf: (newlines: number) => number) => parseYaml(text, lineOf, this.#options);

  /** The objects in YAML or JSON text, each with a `kind`. `name` says in errors where the text came from. */
  *objects(text: string, name = 'The manifest'): Work<Fields[]> {
    const objects: Fields[] = [];
    yield* this.read(text, name, {
      object: (raw) => objects.push(raw),
      other() {
        throw new UserError(`${name} holds something that is not a Kubernetes object with a kind and a name.`);
      },
    });
    return objects;
  }

  *read(text: string, name: string, { begin, object, other }: ManifestSink): Work<void> {
    const finder = new ObjectFinder({ object, list() {}, other });
    const sink: DocumentSink & { parseYaml: typeof parseYaml } = {
      begin,
      item: (value, head) => finder.item(value, head),
      // The finder would guess the kind, which the API server does not.
      document: (value) =>
        isFields(value) && !value['kind'] && !value['items'] ? other(value) : finder.document(value),
      parseYaml: this.#parseYaml,
    };
    const reader = new DocumentReader(sink);
    const bytes = Buffer.from(text);
    try {
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
        reader.push(bytes.subarray(at, at + CHUNK_BYTES));
        yield;
      }
      reader.end();
    } catch (error) {
      throw explained(error, name);
    }
  }

  patch(text: string, name: string): Fields {
    try {
      const patch = this.#parseYaml(text, (newlines) => newlines + 1);
      if (isFields(patch)) return patch;
    } catch (error) {
      throw explained(error, name);
    }
    throw new UserError(`${name} must be an object, such as {"spec":{"replicas":3}}.`);
  }
}
