import { BitwiseOp } from '../../addon/compute-kernels.ts';
import { memoryKernels } from '../../addon/memory-kernels.ts';
import { nestedKernels } from '../../addon/nested-kernels.ts';
import { scratch } from '../../addon/scratch.ts';
import type { Allocator, Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { CanonicalVariantsArray } from '../../arrays/canonical.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import { RankCursor, RankSelect } from '../../arrays/rank-select.ts';
import type { SizeModel } from '../../arrays/size-model.ts';
import type { CompiledPredicate } from '../../predicates/compiled-predicate.ts';
import { allocateBitmap, combineBits, depositBits, fillBits, getBitmapByteLength } from '../../types/bitmaps.ts';
import { CodegenCache } from '../../types/codegen-cache.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { numberTypes } from '../../types/numbers.ts';
import type { EnumType, UnionType } from '../../types/type.ts';
import { type BatchDecoder, GrowableBuffer } from '../batch-decoder.ts';
import { LogicalArray, type LogicalEncoding } from '../logical-array.ts';
import { decodeChild, omitEmpty, parseChild } from './children.ts';

type VariantsType = EnumType | UnionType;

const getters = new CodegenCache(
  (decoder: VariantsDecoder, names: readonly string[] | undefined) => (index: number) => {
    const tag = decoder.tags.array[index];
    const value = decoder.children[tag].get(decoder.getValueIndices()[index]);
    return names ? { tag: names[tag], value } : value;
  },
);

export class VariantsDecoder implements BatchDecoder {
  readonly get: BatchDecoder['get'];
  readonly tags: GrowableBuffer<Uint8Array>;
  readonly cursors: readonly RankCursor[];
  readonly children: readonly BatchDecoder[];
  private readonly allTags: Uint8Array;
  private readonly valueIndices: GrowableBuffer<Int32Array>;
  /** The number of loaded rows whose value indices have not been computed. */
  private pendingCount = 0;

  constructor(type: VariantsType, { tags, ranks }: TagIndex, children: readonly BatchDecoder[], allocate: Allocator) {
    this.tags = new GrowableBuffer(numberTypes.u8, allocate);
    this.cursors = ranks.map((rankSelect) => new RankCursor(rankSelect));
    this.children = children;
    this.allTags = tags;
    this.valueIndices = new GrowableBuffer(numberTypes.i32, allocate);
    this.get = getters.getFunction(type, tags.length)(this, type.kind === 'enum' ? [...type.names] : undefined);
  }

  load(start: number, end: number): void {
    this.cursors.forEach((cursor, tag) => {
      const { from, to } = cursor.moveTo(start, end);
      if (from < to) this.children[tag].load(from, to);
    });
    this.pendingCount = end - start;
    this.valueIndices.reserve(end - start);
    memoryKernels.copyBytes(end - start, this.allTags, start, this.tags.reserve(end - start), 0);
  }

  /** The index of each loaded row in its variant. A batch that is read variant by variant never needs them. */
  getValueIndices(): Int32Array {
    if (this.pendingCount > 0) {
      nestedKernels.computeVariantIndices(
        this.pendingCount,
        this.children.length,
        this.tags.array,
        0,
        this.valueIndices.array,
        0,
      );
      this.pendingCount = 0;
    }
    return this.valueIndices.array;
  }
}

interface TagIndex {
  readonly tags: Uint8Array;
  /** For each variant, the rows that have it. */
  readonly ranks: readonly RankSelect[];
}

/** An enum or a union: a tag per row, and for each variant the values of its rows. */
export class VariantsArray extends LogicalArray {
  declare readonly type: VariantsType;
  override readonly encoding = variants;
  private readonly tags: PhysicalArray;
  private readonly variants: readonly LogicalArray[];
  private cachedIndex: TagIndex | undefined = undefined;

  constructor(type: VariantsType, tags: PhysicalArray, variants: readonly LogicalArray[]) {
    super(type, tags.length);
    this.tags = tags;
    this.variants = variants;
  }

  private get index(): TagIndex {
    this.cachedIndex ??= this.createIndex();
    return this.cachedIndex;
  }

  private createIndex(): TagIndex {
    const { length } = this;
    const tags = new Uint8Array(length);
    this.tags.read(0, length, tags, 0);
    const bitmap = new Uint8Array(getBitmapByteLength(length));
    const ranks = this.variants.map((variant, tag) => {
      nestedKernels.matchTags(length, tag, tags, 0, bitmap, 0);
      const rankSelect = new RankSelect(bitmap, length);
      if (rankSelect.count === variant.length) return rankSelect;
      throw createCorruptionError(`tag ${tag} occurs in ${rankSelect.count} rows, expected ${variant.length}`);
    });
    return { tags, ranks };
  }

  get(row: number): unknown {
    const { type, index } = this;
    const tag = index.tags[row];
    const value = this.variants[tag].get(index.ranks[tag].rank(row));
    return type.kind === 'enum' ? { tag: type.names[tag], value } : value;
  }

  decode(start: number, end: number): CanonicalVariantsArray {
    const { type, index } = this;
    const tags = scratch.allocate(1, end - start);
    (tags.array as Uint8Array).set(index.tags.subarray(start, end), tags.byteOffset);
    const children = index.ranks.map((ranks, tag) =>
      decodeChild(this.variants[tag], type.types[tag], ranks.rank(start), ranks.rank(end)),
    );
    return new CanonicalVariantsArray(tags, children);
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const children = this.variants.map((variant) => variant.createDecoder(allocate));
    return new VariantsDecoder(this.type, this.index, children, allocate);
  }

  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    const members = this.type.types.map(({ name }) => predicate.members?.get(name));
    if (members.includes(undefined)) {
      super.compare(predicate, start, end, out);
      return;
    }
    const rowCount = end - start;
    const [rows, matchingRows, matches] = [0, 1, 2].map(() => allocateBitmap(rowCount));
    fillBits(out, rowCount, false);
    this.index.ranks.forEach((ranks, tag) => {
      const member = members[tag] as CompiledPredicate | boolean;
      const [from, to] = [ranks.rank(start), ranks.rank(end)];
      if (member === false || from === to) return;
      if (member === true) fillBits(matches, to - from, true);
      else this.variants[tag].compare(member, from, to, matches);
      nestedKernels.matchTags(rowCount, tag, this.index.tags, start, rows.array, rows.byteOffset);
      depositBits(rows, rowCount, matches, to - from, matchingRows);
      combineBits(BitwiseOp.or, rowCount, out, matchingRows, out);
    });
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    let size = (this.type.kind === 'enum' ? 1 + model.object : 1) * (end - start);
    this.index.ranks.forEach((ranks, tag) => {
      size += this.variants[tag].estimateSize(ranks.rank(start), ranks.rank(end), maxBytes - size, model);
    });
    return size;
  }

  protected override listFields(): SerializedField[] {
    return [...this.variants.map(({ length }) => length), this.tags, ...omitEmpty(this.variants)];
  }
}

export const variants: LogicalEncoding = {
  id: 'lanepack.variants',
  tag: 36,
  parse(reader, type, length) {
    if (type.kind !== 'enum' && type.kind !== 'union') return undefined;
    const counts = type.types.map(() => reader.readNumber(0, length, 'variant length'));
    const total = counts.reduce((sum, count) => sum + count, 0);
    if (total !== length) throw createCorruptionError(`the variant lengths add up to ${total}, expected ${length}`);
    const tags = reader.readPhysicalArray('tags', 1, length);
    const children = type.types.map((variant, tag) =>
      parseChild(reader, type.kind === 'enum' ? type.names[tag] : variant.kind, variant, counts[tag]),
    );
    return new VariantsArray(type, tags, children);
  },
};
