// A decimal is stored as its unscaled integer: in one i64, or in several limbs that are each a signed i64, lowest first.
// With signed limbs, a value that fits 64 bits has zeros above them whatever its sign, and values sort as their limbs do.
import type { DecimalType, Type } from './kinds.ts';

export const getLimbCount = ({ precision }: DecimalType): 1 | 2 | 4 => (precision <= 18 ? 1 : precision <= 38 ? 2 : 4);

/** How many of the stored fields of a decimal or a ZonedDateTime give its order. The latter has only its instant. */
export const getKeyLimbCount = (type: Type): number => (type.kind === 'decimal' ? getLimbCount(type) : 1);

export function splitLimbs(unscaled: bigint, limbCount: number): bigint[] {
  const limbs = [];
  for (let rest = unscaled; limbs.length < limbCount;) {
    const limb = BigInt.asIntN(64, rest);
    limbs.push(limb);
    rest = (rest - limb) >> 64n;
  }
  return limbs;
}

export function joinLimbs(limbs: ArrayLike<bigint>): bigint {
  let unscaled = 0n;
  for (let i = limbs.length - 1; i >= 0; i--) unscaled = unscaled === 0n ? limbs[i] : (unscaled << 64n) + limbs[i];
  return unscaled;
}
