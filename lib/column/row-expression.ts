import { BATCH_ROWS, type BatchDecoder, isFloat } from '../encodings/batch-decoder.ts';
import type { BitmapDecoder } from '../encodings/bitmap.ts';
import type { VariantsDecoder } from '../encodings/nested/variants.ts';
import { toStringLiteral } from '../types/codegen-cache.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import { type EnumType, hasWrapper, stripLayout, type Type } from '../types/type.ts';

/** Finds something that the expression reads, in the decoder that has just loaded a batch. */
type InputGetter<T = unknown> = (root: BatchDecoder) => T;

/** Beyond these, a function call costs little beside the rest of the row. */
const MAX_INPUTS = 32;
const MAX_INLINED_VARIANTS = 4;

const ALL_VALID = new Uint8Array(BATCH_ROWS / 8).fill(255);

const isInlinedNumber = (type: Type): boolean => type.kind === 'date' || getArrayElementType(type) !== undefined;

let identityCodes: Uint32Array | undefined;

/** Row groups differ in whether their strings have codes, but share one expression. */
function getIdentityCodes(): Uint32Array {
  identityCodes ??= Uint32Array.from({ length: BATCH_ROWS }, (_, index) => index);
  return identityCodes;
}

/**
 * Row `i` of a batch as one JS expression over `unbox`, `booleans` and `this.input0`, `this.input1` and so on. It evaluates to what
 * the decoder's `get` returns, in half the time, because it reads the buffers of the leaves directly.
 */
export class RowExpression {
  readonly inputs: InputGetter[] = [];
  readonly code: string;

  constructor(type: Type) {
    this.code = this.generateValue(type, 'i', (root) => root);
  }

  private addInput(getInput: InputGetter): string {
    return `this.input${this.inputs.push(getInput) - 1}`;
  }

  private generateValue(type: Type, index: string, getDecoder: InputGetter<BatchDecoder>): string {
    const valueType = stripLayout(type);
    if (isInlinedNumber(valueType)) {
      const number = `${this.addInput((root) => getDecoder(root).numbers?.array)}[${index}]`;
      if (valueType.kind === 'date') return `new Date(${number})`;
      return isFloat(valueType) ? `unbox(${number})` : number;
    }
    if (type.kind === 'string') {
      const codes = this.addInput((root) => getDecoder(root).codes?.array ?? getIdentityCodes());
      return `${this.addInput((root) => getDecoder(root).array)}[${codes}[${index}]]`;
    }
    if (type.kind === 'bool' && index === 'i') {
      const bitmap = this.addInput((root) => (getDecoder(root) as Partial<BitmapDecoder>).bitmap?.array);
      return `booleans[(${bitmap}[i >>> 3] >>> (i & 7)) & 1]`;
    }
    if (type.kind === 'nullable' && isInlinedNumber(type.inner) && index === 'i') {
      const validity = this.addInput((root) => getDecoder(root).validity?.array ?? ALL_VALID);
      return `((${validity}[i >>> 3] >>> (i & 7)) & 1 ? ${this.generateValue(type.inner, index, getDecoder)} : null)`;
    }
    return this.generateNested(type, index, getDecoder) ?? `${this.addInput((root) => getDecoder(root).get)}(${index})`;
  }

  private generateNested(type: Type, index: string, getDecoder: InputGetter<BatchDecoder>): string | undefined {
    if (!('types' in type) || this.inputs.length + type.types.length > MAX_INPUTS) return undefined;
    // The decoder of a variant that has no rows has no children, and is never read.
    const generateChildren = (childIndex: string) =>
      type.types.map((child, n) =>
        this.generateValue(child, childIndex, (root) => getDecoder(root).children?.[n] ?? getDecoder(root)),
      );
    if (type.kind === 'tuple') return `[${generateChildren(index).join()}]`;
    if (type.kind === 'enum' && index === 'i')
      return this.generateEnum(type, generateChildren, getDecoder as InputGetter<Partial<VariantsDecoder>>);
    if (type.kind !== 'struct' || type.names.includes('__proto__')) return undefined;
    if (type.types.some((field) => hasWrapper(field, 'optional'))) return undefined;
    const entries = generateChildren(index).map((value, n) => `${toStringLiteral(type.names[n])}: ${value}`);
    return `{ ${entries.join()} }`;
  }

  private generateEnum(
    { names }: EnumType,
    generateChildren: (index: string) => string[],
    getDecoder: InputGetter<Partial<VariantsDecoder>>,
  ): string | undefined {
    if (names.length === 0 || names.length > MAX_INLINED_VARIANTS) return undefined;
    const tags = this.addInput((root) => getDecoder(root).tags?.array);
    const valueIndices = this.addInput((root) => getDecoder(root).getValueIndices?.());
    const selectByTag = (cases: string[]) =>
      cases.reduceRight((rest, code, tag) => `${tags}[i] === ${tag} ? ${code} : ${rest}`);
    return `{ tag: ${selectByTag(names.map(toStringLiteral))}, value: ${selectByTag(generateChildren(`${valueIndices}[i]`))} }`;
  }
}
