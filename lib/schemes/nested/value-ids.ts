import { decodeLatin1 } from '#platform';
import { createHighBits } from '../../addon/span.ts';
import type { BinaryArray, CanonicalArray, CanonicalListArray } from '../../arrays/canonical.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { getValueIndices, getVariantIndices } from '../../arrays/take.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';
import { findDistinctValues } from '../text/distinct.ts';

/** Prevents input from being chosen to collide. The ids do not depend on it. */
const SEED = (Math.random() * 2 ** 32) | 0;

/** Assigns ids from zero to pairs of integers, in order of first occurrence. */
class PairInterner {
  /** Three integers per slot: the pair, and its id plus one. */
  private slots = new Int32Array(3 * 64);
  private shift = 32 - 6;
  private count = 0;

  intern(a: number, b: number): number {
    const slot = this.findSlot(a, b);
    const { slots } = this;
    if (slots[slot + 2] !== 0) return slots[slot + 2] - 1;
    slots[slot] = a;
    slots[slot + 1] = b;
    slots[slot + 2] = ++this.count;
    if (6 * this.count > slots.length) this.grow();
    return this.count - 1;
  }

  private findSlot(a: number, b: number): number {
    const { slots } = this;
    const mixed = Math.imul(a ^ SEED, 0x85ebca6b);
    let slot = 3 * (Math.imul(mixed ^ (mixed >>> 15) ^ b, 0x9e3779b1) >>> this.shift);
    while (slots[slot + 2] !== 0 && (slots[slot] !== a || slots[slot + 1] !== b))
      slot = slot + 3 === slots.length ? 0 : slot + 3;
    return slot;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(4 * old.length);
    this.shift -= 2;
    for (let oldSlot = 0; oldSlot < old.length; oldSlot += 3) {
      if (old[oldSlot + 2] === 0) continue;
      const slot = this.findSlot(old[oldSlot], old[oldSlot + 1]);
      for (let i = 0; i < 3; i++) this.slots[slot + i] = old[oldSlot + i];
    }
  }
}

const high = createHighBits();

function computeIds(length: number, getId: (row: number, pairs: PairInterner) => number): Int32Array {
  const pairs = new PairInterner();
  const ids = allocateIndices(length);
  for (let row = 0; row < length; row++) ids[row] = getId(row, pairs);
  return ids;
}

function assignBinaryIds(canonical: BinaryArray): Int32Array {
  const { length, offsets, data } = canonical;
  const distinct = length > 0 ? findDistinctValues(canonical) : undefined;
  if (distinct) return viewAsTypedArray(distinct.codes, numberTypes.i32);
  const bytes = viewAsBytes(data);
  const seen = new Map<string, number>();
  return computeIds(length, (row) => {
    const text = decodeLatin1(bytes, offsets.get(row), offsets.get(row + 1));
    return seen.get(text) ?? seen.set(text, seen.size).size - 1;
  });
}

/** The id of a list is that of a pair: the list without its last item, and that item. */
function assignListIds({ length, offsets, items }: CanonicalListArray): Int32Array {
  const itemIds = assignValueIds(items);
  return computeIds(length, (row, pairs) => {
    let id = -1;
    for (let item = offsets.get(row), end = offsets.get(row + 1); item < end; item++)
      id = pairs.intern(id, itemIds[item]);
    return id + 1;
  });
}

/** An id for each row, which two rows share exactly when they are the same bit for bit. */
export function assignValueIds(canonical: CanonicalArray): Int32Array {
  const { length } = canonical;
  switch (canonical.kind) {
    case 'numbers': {
      const { values } = canonical;
      return computeIds(length, (row, pairs) =>
        pairs.intern(values.get(row, high), values.byteWidth === 8 ? high[1] : 0),
      );
    }
    case 'bits':
      return getValueIndices(canonical).map((valueIndex) => (valueIndex < 0 ? 0 : 1));
    case 'masked': {
      const ids = assignValueIds(canonical.values);
      return getValueIndices(canonical.validity).map((valueIndex, row) => (valueIndex < 0 ? 0 : ids[row] + 1));
    }
    case 'options': {
      const ids = assignValueIds(canonical.values);
      return getValueIndices(canonical.present).map((valueIndex) => (valueIndex < 0 ? 0 : ids[valueIndex] + 1));
    }
    case 'bytes':
      return assignBinaryIds(canonical);
    case 'list':
      return assignListIds(canonical);
    case 'struct':
      return canonical.fields
        .map(assignValueIds)
        .reduce(
          (a, b) => computeIds(length, (row, pairs) => pairs.intern(a[row], b[row])),
          allocateIndices(length).fill(0),
        );
    case 'variants': {
      const ids = canonical.variants.map(assignValueIds);
      const valueIndices = getVariantIndices(canonical);
      const tags = viewAsBytes(canonical.tags);
      return computeIds(length, (row, pairs) => pairs.intern(tags[row], ids[tags[row]][valueIndices[row]]));
    }
  }
}
