// Everything about a small frame that depends only on its type.

import { MAX_SMALL_FRAME_ARRAYS, TapeKind } from '../../addon/small-frame-kernels.ts';
import {
  getChildTypes,
  getItemType,
  getPhysicalType,
  getStorageType,
  stripLayout,
  type Type,
} from '../../types/type.ts';
import { BoundedMap, estimateRetainedSize } from '../../types/type-cache.ts';
import { getNumberTapeKind } from './tape.ts';

/** One array of a tape. */
export interface SchemaNode {
  readonly kind: number;
  /** Neither repeats nor lookbacks, which a small frame ignores. */
  readonly type: Type;
  readonly storageType: Type;
  /** In pre-order. */
  readonly index: number;
  readonly children: readonly SchemaNode[];
}

function getTapeKind(type: Type): number {
  const physicalType = getPhysicalType(type);
  if (physicalType) return getNumberTapeKind(physicalType);
  if (type.kind === 'bool' || type.kind === 'nullable' || type.kind === 'optional') return TapeKind.bits;
  if (type.kind === 'string' || type.kind === 'binary') return TapeKind.text;
  if (type.kind === 'list' || type.kind === 'map') return TapeKind.offsets;
  // `never` is a union with no members.
  return type.kind === 'struct' || type.kind === 'tuple' ? TapeKind.struct : TapeKind.tags;
}

export class SmallSchema {
  readonly type: Type;
  readonly root: SchemaNode;
  readonly nodes: SchemaNode[] = [];
  /** For `decodeSmallFrame`. */
  readonly commands: Uint16Array;
  private countCount = 1;

  constructor(type: Type) {
    const commands: number[] = [];
    this.type = type;
    this.root = this.addNode(type, 0, commands);
    this.commands = new Uint16Array(commands);
  }

  private addNode(storedType: Type, countIndex: number, commands: number[]): SchemaNode {
    const type = stripLayout(storedType);
    const storageType = getStorageType(type);
    const kind = getTapeKind(storageType);
    const childTypes = type.kind === 'map' ? [getItemType(type)] : getChildTypes(storageType);
    const node = { kind, type, storageType, index: this.nodes.length, children: [] as SchemaNode[] };
    const variantCount = kind === TapeKind.tags ? childTypes.length : 0;
    const firstCountIndex = this.countCount;
    this.nodes.push(node);
    this.countCount += kind === TapeKind.bits || kind === TapeKind.offsets ? 1 : variantCount;
    commands.push(kind, countIndex, variantCount);
    for (let i = 0; i < childTypes.length; i++)
      node.children.push(
        this.addNode(childTypes[i], kind === TapeKind.struct ? countIndex : firstCountIndex + i, commands),
      );
    return node;
  }
}

/** Stops counting above the limit, since types can share their children. */
function countArrays(type: Type, precedingCount: number): number {
  const storedType = getStorageType(stripLayout(type));
  let count = precedingCount + (storedType.kind === 'map' ? 3 : 1);
  for (const child of getChildTypes(storedType)) if (count <= MAX_SMALL_FRAME_ARRAYS) count = countArrays(child, count);
  return count;
}

const MAX_CACHED_SCHEMAS = 256;
const schemasByTypeName = new BoundedMap<string, SmallSchema>(MAX_CACHED_SCHEMAS);

/** Undefined for a type with more arrays than a small frame may have. */
export function getSmallSchema(type: Type): SmallSchema | undefined {
  const cached = schemasByTypeName.get(type.name);
  if (cached || countArrays(type, 0) > MAX_SMALL_FRAME_ARRAYS) return cached;
  const schema = new SmallSchema(type);
  schemasByTypeName.set(type.name, schema, estimateRetainedSize(type));
  return schema;
}
