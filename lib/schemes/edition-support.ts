// Whether an edition can hold a type. It depends on the type alone, never on the rows.

import type { Encoding } from '../arrays/array.ts';
import { lookbacks } from '../encodings/nested/lookbacks.ts';
import { options } from '../encodings/nested/options.ts';
import { repeats } from '../encodings/nested/repeats.ts';
import { variants } from '../encodings/nested/variants.ts';
import type { Type } from '../types/type.ts';
import { getChildTypes } from '../types/type-parts.ts';
import type { Compressor } from './compressor.ts';

const REQUIRED_ENCODINGS: Partial<Record<Type['kind'], Encoding>> = {
  optional: options,
  enum: variants,
  union: variants,
  repeats,
  lookbacks,
};

/** The first type in `type` whose encoding the edition lacks. */
export function findUnsupportedType(type: Type, compressor: Compressor): Type | undefined {
  if (!('depth' in type)) return undefined;
  const required = REQUIRED_ENCODINGS[type.kind];
  if (required && !compressor.allows(required)) return type;
  for (const child of getChildTypes(type)) {
    const unsupported = findUnsupportedType(child, compressor);
    if (unsupported) return unsupported;
  }
  return undefined;
}

export function checkEditionSupport(type: Type, compressor: Compressor): void {
  const unsupported = findUnsupportedType(type, compressor);
  if (!unsupported) return;
  throw new TypeError(
    `This edition cannot express ${unsupported.name}: it lacks ${REQUIRED_ENCODINGS[unsupported.kind]?.id}`,
  );
}
