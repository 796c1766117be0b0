import { createTypeMismatch } from '../types/conversion-error.ts';
import { parseDecimal } from '../types/decimal.ts';
import { getLimbCount, splitLimbs } from '../types/limbs.ts';
import type { DecimalType } from '../types/type.ts';
import type { ArrayBuilder, BuilderContext } from './array-builder.ts';
import { FieldsBuilder } from './containers.ts';
import { BigintBuilder } from './scalars.ts';

/** A number stands for the shortest decimal that reads back as it, which is the one that JS prints. */
function toUnscaled(value: unknown, type: DecimalType): bigint {
  if (typeof value === 'string') return parseDecimal(value, type);
  if (typeof value === 'number' || typeof value === 'bigint') return parseDecimal(`${value}`, type);
  throw createTypeMismatch(`a decimal string (${type.name})`, value);
}

class DecimalBuilder extends BigintBuilder {
  private readonly type: DecimalType;

  constructor(context: BuilderContext, capacity: number, type: DecimalType) {
    super(context, capacity, type.name, true);
    this.type = type;
  }

  override push(value: unknown): void {
    super.push(toUnscaled(value, this.type));
  }
}

class WideDecimalBuilder extends FieldsBuilder {
  private readonly type: DecimalType;

  constructor(context: BuilderContext, capacity: number, type: DecimalType) {
    super(Array.from({ length: getLimbCount(type) }, () => new BigintBuilder(context, capacity, type.name, true)));
    this.type = type;
  }

  push(value: unknown): void {
    const { fields } = this;
    const limbs = splitLimbs(toUnscaled(value, this.type), fields.length);
    for (let i = 0; i < fields.length; i++) fields[i].push(limbs[i]);
    this.length++;
  }
}

export const createDecimalBuilder = (context: BuilderContext, capacity: number, type: DecimalType): ArrayBuilder =>
  new (getLimbCount(type) === 1 ? DecimalBuilder : WideDecimalBuilder)(context, capacity, type);
