import type { CanonicalArray } from '../arrays/canonical.ts';
import { narrowArray, TypeUsage } from '../arrays/type-usage.ts';
import { createValueConverter } from '../compute/convert-values.ts';
import { joinTypes } from '../types/join.ts';
import { never, type Type } from '../types/type.ts';
import { toJsValues } from './canonical-values.ts';
import { convertRow, createRowGroupBuilder } from './row-buffer.ts';

/**
 * The type of a sliced or filtered Column has field names from rows that it no longer has, and those names are data.
 * This gives each row group only the part of the writer's type that the rows so far use.
 */
export class TypeNarrower {
  /** An inferred type has no unused parts, so there is nothing to do until a Column is written. */
  isEnabled = false;
  private readonly usage = new TypeUsage();
  /** The type under which `usage` has seen every row group. Undefined if there is no such type. */
  private usageType: Type | undefined = never;
  private writtenType: Type = never;

  /** The part of `fullType` that fits every row group so far. */
  narrowType(fullType: Type): Type {
    if (!this.isEnabled) return fullType;
    const usedType = this.usage.narrowType(fullType);
    return this.usageType?.name === fullType.name ? usedType : joinTypes(this.writtenType, usedType);
  }

  /** Takes every row group in order. Allocates scratch memory. */
  narrowRowGroup(
    canonical: CanonicalArray,
    fullType: Type,
    firstRow: number,
  ): { canonical: CanonicalArray; type: Type } {
    if (this.isEnabled) this.usage.addArray(canonical, fullType);
    this.usageType =
      this.isEnabled && (firstRow === 0 || this.usageType?.name === fullType.name) ? fullType : undefined;
    const type = this.narrowType(fullType);
    this.writtenType = type;
    if (type.name === fullType.name) return { canonical, type };
    if (type.name === this.usage.narrowType(fullType).name)
      return { canonical: narrowArray(canonical, fullType, type), type };
    const builder = createRowGroupBuilder(type, 'declared', firstRow);
    const convert = createValueConverter(fullType, type);
    for (const [index, row] of toJsValues(canonical, fullType).entries()) {
      builder.push(convertRow(convert, row, firstRow + index));
    }
    return { canonical: builder.toCanonical(), type };
  }
}
