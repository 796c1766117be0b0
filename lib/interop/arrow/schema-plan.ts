import type { CompressionSettings } from '../../schemes/levels.ts';
import type { ColumnDescriptor } from '../../serde/descriptor.ts';
import { getChunkFields, type Type } from '../../types/type.ts';
import { listUserEntries } from './column-metadata.ts';
import { CONTAINER_KEY } from './hints.ts';
import { MessageType } from './messages.ts';
import { encodeMessageHeader } from './record-batch.ts';
import type { Schema } from './schema.ts';
import { createFieldWriter } from './write-field.ts';
import { addSchema } from './write-schema.ts';
import type { FieldWriter, SchemaState } from './writer.ts';

/** The Arrow schema of a column, with a writer for each of its fields. */
export class SchemaPlan {
  readonly schema: Schema;
  readonly state: SchemaState = { presenceKeyCount: 0, adaptiveFieldCount: 0, dictionaries: [] };
  readonly types: readonly Type[];
  readonly writers: FieldWriter[] = [];
  /** The fields whose Arrow type is not final until all their rows have been written. */
  readonly adaptiveIndices: number[] = [];
  private message: Uint8Array | undefined = undefined;

  /** A column that is not a struct becomes the field `values`. */
  constructor({ type, container, metadata }: Omit<ColumnDescriptor, keyof CompressionSettings>) {
    const isTable = type.kind === 'struct';
    const { names, types } = isTable ? type : getChunkFields(type);
    this.types = types;
    for (const [i, name] of names.entries()) {
      const { adaptiveFieldCount } = this.state;
      const fieldMetadata = isTable ? metadata?.children.get(name) : metadata;
      const context = { name, path: name, metadata: fieldMetadata, hasNullSlots: false, schema: this.state };
      this.writers.push(createFieldWriter(types[i], context));
      if (this.state.adaptiveFieldCount > adaptiveFieldCount) this.adaptiveIndices.push(i);
    }
    this.schema = isTable
      ? { fields: this.writers.map(({ field }) => field), metadata: new Map(listUserEntries(metadata?.entries)) }
      : {
          fields: [{ ...this.writers[0].field, name: names[0] }],
          metadata: new Map([[CONTAINER_KEY, `${container}`]]),
        };
  }

  /** The first call fixes the types of the adaptive fields. */
  encodeMessage(): Uint8Array {
    this.message ??= encodeMessageHeader(MessageType.schema, () => addSchema(this.schema));
    return this.message;
  }
}

/** Creating a plan takes longer than encoding a small column does. */
const planCache = new Map<string, SchemaPlan>();
const MAX_CACHED_PLANS = 32;

/** Only a plan without metadata is shared, because one with adaptive fields holds the state of one output. */
export function getPlan(descriptor: ColumnDescriptor): SchemaPlan {
  if (descriptor.metadata) return new SchemaPlan(descriptor);
  if (planCache.size > MAX_CACHED_PLANS) planCache.clear();
  return planCache.getOrInsertComputed(descriptor.container + descriptor.type.name, () => new SchemaPlan(descriptor));
}
