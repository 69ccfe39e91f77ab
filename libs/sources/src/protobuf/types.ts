// The terms in which schema.ts describes Kubernetes' protobuf messages.

type Scalar = 'text' | 'bool' | 'int' | 'time' | 'intOrText' | 'textMap' | 'quantityMap';

export interface Field {
  readonly name: string;
  readonly type: Scalar | 'message';
  readonly message: Message | undefined;
  readonly repeated: boolean;
  /** A Go embedded struct: in JSON its fields belong to the parent. */
  readonly inline: boolean;
  /** The only keys of a map that are kept. */
  readonly keys: ReadonlySet<string> | undefined;
  /** What it last held, at each place in its list. */
  readonly recent: (Decoded | undefined)[];
}

interface Decoded {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
  readonly value: unknown;
}

/** Indexed by field number. */
export type Message = readonly (Field | undefined)[];

type Options = Partial<Pick<Field, 'repeated' | 'inline' | 'keys'>>;
type Definition = readonly [number: number, type: Scalar | Message, options?: Options];

export const LIST: Options = { repeated: true };
export const INLINE: Options = { inline: true };

export function message(definitions: Readonly<Record<string, Definition>>): Message {
  const fields: (Field | undefined)[] = [];
  for (const [name, [number, type, { repeated = false, inline = false, keys } = {}]] of Object.entries(definitions)) {
    const isScalar = typeof type === 'string';
    fields[number] = {
      name,
      type: isScalar ? type : 'message',
      message: isScalar ? undefined : type,
      repeated,
      inline,
      keys,
      recent: [],
    };
  }
  return Array.from(fields);
}
