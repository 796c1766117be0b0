import { withScratch } from '../addon/scratch.ts';
import { Container } from '../builders/source.ts';
import { convertsTimes, createValueConverter } from '../compute/convert-values.ts';
import { resolveSettings } from '../schemes/levels.ts';
import { type ColumnDescriptor, withMetadata } from '../serde/descriptor.ts';
import { addPathSegment, addRowIndex } from '../types/conversion-error.ts';
import { TypeJoiner } from '../types/join.ts';
import { joinMetadata } from '../types/metadata.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import type { Type } from '../types/type.ts';
import { getValueType } from '../types/type-parts.ts';
import type { ColumnData } from './column-data.ts';
import { toWholeRowGroup } from './derive.ts';
import { assignOffsets, type RowGroupSlice } from './slices.ts';
import { explainFinerUnit, getFieldView, widenView } from './view.ts';

/** Throws a RangeError that names the row and the field if `type` cannot hold an instant of the slice. */
export function checkInstants(slice: RowGroupSlice, type: Type, path: readonly string[]): void {
  const { view, start, end, offset } = slice;
  const source = view.type;
  if (!convertsTimes(source, type)) return;
  if (source.kind === 'struct' && type.kind === 'struct' && !source.rest && !type.rest) {
    for (const [index, name] of source.names.entries()) {
      checkInstants({ ...slice, view: getFieldView(view, index) }, type.fields[name], [...path, name]);
    }
    return;
  }
  const values = new Array(end - start);
  withScratch(() => view.array.readValues(start, end, values, 0));
  const convert = createValueConverter(source, type);
  for (const [index, value] of values.entries()) {
    try {
      convert(value);
    } catch (thrown) {
      const error = addRowIndex(
        offset + index,
        path.reduceRight((inner, name) => addPathSegment(name, inner), thrown),
      );
      throw error instanceof RangeError ? new RangeError(error.message + explainFinerUnit(source)) : error;
    }
  }
}

/** Widens `slice` to `type`, a joined type. Instants that change their unit or their JS type are checked now. */
function widenSlice(slice: RowGroupSlice, type: Type): RowGroupSlice {
  const narrowest = { ...slice, view: slice.view.narrowest ?? slice.view };
  if (!convertsTimes(narrowest.view.type, type)) return { ...slice, view: widenView(slice.view, type) };
  checkInstants(narrowest, type, []);
  // A view converts its whole row group, and the rows outside the slice need not fit.
  const visible = toWholeRowGroup(narrowest);
  return { ...visible, view: widenView(visible.view, type) };
}

export function joinDescriptors(
  descriptors: readonly ColumnDescriptor[],
  type = descriptors.reduce((joiner, descriptor) => joiner.add(descriptor.type), new TypeJoiner()).getType(),
): ColumnDescriptor {
  const getCommon = <K extends keyof ColumnDescriptor>(key: K): ColumnDescriptor[K] | undefined =>
    descriptors.every((descriptor) => descriptor[key] === descriptors[0][key]) ? descriptors[0]?.[key] : undefined;
  const isSameType = descriptors.every((descriptor) => descriptor.type.name === type.name);
  const isTypedArray =
    getArrayElementType(getValueType(type)) && descriptors.every(({ container }) => container !== Container.array);
  const container = isTypedArray ? (getCommon('container') ?? Container.typedArray) : Container.array;
  const edition = (isSameType && getCommon('edition')) || 'latest';
  const settings = resolveSettings({ edition, level: getCommon('level') });
  return withMetadata({ type, container, ...settings }, joinMetadata(descriptors, type));
}

const sumAllowances = (inputs: readonly ColumnData[]): number =>
  inputs.reduce((sum, input) => sum + input.sizeAllowance, 0);

function concatEagerly(inputs: readonly ColumnData[]): ColumnData {
  const descriptor = joinDescriptors(inputs.map((input) => input.descriptor));
  const slices = assignOffsets(inputs.flatMap((input) => input.slices)).map((slice) =>
    slice.view.type === descriptor.type ? slice : widenSlice(slice, descriptor.type),
  );
  return { descriptor, slices, sizeAllowance: sumAllowances(inputs), isTrusted: false, bytes: undefined };
}

/** A concatenation whose descriptor and slices are computed on first access. */
class LazyConcat implements ColumnData {
  readonly sizeAllowance: number;
  /** Has seen the type of every input. The next concatenation that extends this one takes it over. */
  joiner: TypeJoiner | undefined;
  private inputs: readonly ColumnData[];
  private result: ColumnData | undefined = undefined;

  constructor(inputs: readonly ColumnData[], joiner: TypeJoiner) {
    this.sizeAllowance = sumAllowances(inputs);
    this.joiner = joiner;
    this.inputs = inputs;
  }

  get descriptor(): ColumnDescriptor {
    return (this.result ?? this.evaluate()).descriptor;
  }

  get slices(): readonly RowGroupSlice[] {
    return (this.result ?? this.evaluate()).slices;
  }

  /** A fold is too deep for recursion. */
  private evaluate(): ColumnData {
    const leaves: ColumnData[] = [];
    for (const stack: ColumnData[] = [this]; stack.length > 0;) {
      const data = stack.pop() as ColumnData;
      if (data instanceof LazyConcat && !data.result) for (const input of data.inputs.toReversed()) stack.push(input);
      else leaves.push(data);
    }
    this.result = concatEagerly(leaves);
    this.inputs = [];
    this.joiner = undefined;
    return this.result;
  }
}

/** Copying this many slices, or a type with this long a name, at each step of a fold is cheaper than being lazy. */
const MAX_EAGER_SLICE_COUNT = 32;
const MAX_EAGER_NAME_LENGTH = 512;

/** Results that are too large to copy at each step. One that is concatenated again indicates a fold. */
const accumulators = new WeakSet<ColumnData>();

/** Checks that the types of `inputs` join, and reuses the work of a lazy input. */
function extendJoiner(inputs: readonly ColumnData[]): TypeJoiner {
  const extended = inputs.find(
    (input): input is LazyConcat => input instanceof LazyConcat && input.joiner !== undefined,
  );
  const joiner = extended?.joiner ?? new TypeJoiner();
  if (extended) extended.joiner = undefined;
  for (const input of inputs) if (input !== extended) joiner.add(input.descriptor.type);
  return joiner;
}

/** A fold over n columns takes linear time, and throws at the step whose types do not join. */
export function concatData(inputs: readonly ColumnData[]): ColumnData {
  const joiner = inputs.some((input) => accumulators.has(input)) ? extendJoiner(inputs) : undefined;
  const data = joiner?.isInfallible ? new LazyConcat(inputs, joiner) : concatEagerly(inputs);
  if (
    data instanceof LazyConcat ||
    data.slices.length > MAX_EAGER_SLICE_COUNT ||
    data.descriptor.type.name.length > MAX_EAGER_NAME_LENGTH
  ) {
    accumulators.add(data);
  }
  return data;
}
