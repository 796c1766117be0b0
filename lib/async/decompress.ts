import { getCoreCount } from '#platform';
import { MAX_COMMAND_THREADS } from '../addon/command-list.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { DECOMPRESS_OPTION_NAMES, type Decompressed, materializeValues, returnsArray } from '../column/api.ts';
import { Column } from '../column/column.ts';
import {
  type DecodeOptions,
  decodeSlices,
  getDecodedType,
  getOutputArray,
  shouldStream,
  toFillArray,
} from '../column/decode.ts';
import { checkDecodedSize, resolveColumnLimit } from '../column/decoded-size.ts';
import type { OpenOptions } from '../column/options.ts';
import { countRows, type RowGroupSlice } from '../column/slices.ts';
import { verifyUnlistedInMemory } from '../serde/append/read.ts';
import { readOptions } from '../types/options.ts';
import type { Type } from '../types/type.ts';
import { ASYNC_OPTION_NAMES, AsyncCall, type AsyncOptions } from './async-call.ts';
import { openInSteps } from './open-steps.ts';
import { PagePopulator } from './populate.ts';
import { type AsyncSteps, MAX_SCALAR_STEP_ROWS, runSteps, StepSizer, type Steps } from './steps.ts';
import { allocateArray, checkArraySizeInSteps, readValuesInSteps } from './value-steps.ts';

const OPTION_NAMES = [...DECOMPRESS_OPTION_NAMES, ...ASYNC_OPTION_NAMES] as const;

/** The output that amortizes waking another thread. */
const BYTES_PER_THREAD = 1 << 20;
/** Long enough that threads mostly work instead of waiting for one another. */
const THREADED_STEP_MS = 1;
const MAX_STEP_ROW_GROUPS = 64;

/** The output whose pages another thread populates while this one decodes the previous as many bytes. */
const WINDOW_BYTES = 4 << 20;

function getThreadCount(byteLength: number, { maxThreads }: AsyncCall): number {
  const usefulCount = Math.floor(byteLength / BYTES_PER_THREAD);
  return usefulCount < 2 ? 1 : Math.min(usefulCount, maxThreads + 1, getCoreCount(), MAX_COMMAND_THREADS);
}

/** Runs `decodeRange` for consecutive ranges of `slices`, each once its pages of the new array `out` are populated. */
function* forEachPopulatedRange(
  slices: readonly RowGroupSlice[],
  out: TypedArray,
  decodeRange: (start: number, end: number) => Steps,
): AsyncSteps {
  const populator = new PagePopulator(out, WINDOW_BYTES);
  const getEndOffset = ({ offset, start, end }: RowGroupSlice): number =>
    (offset + end - start) * out.BYTES_PER_ELEMENT;
  for (let start = 0, end = 0; start < slices.length; start = end) {
    yield* populator.waitForPages(getEndOffset(slices[end++]));
    while (end < slices.length && getEndOffset(slices[end]) <= populator.readyEnd) end++;
    yield* decodeRange(start, end);
  }
}

/** Other threads write to the array only during a step, while no JavaScript can detach or resize a buffer. */
function* decodeTypedArray(column: Column, options: DecodeOptions, call: AsyncCall): AsyncSteps<TypedArray> {
  const { into, maxBytes } = options;
  const data = Column.getData(column);
  const { descriptor, slices } = data;
  const element = getDecodedType(descriptor.type, into);
  const fill = options.fill === undefined ? undefined : toFillArray(options.fill, element);
  if (into === undefined || maxBytes !== undefined)
    checkDecodedSize(descriptor.type, slices, resolveColumnLimit(data, maxBytes));
  const out = getOutputArray(data, element, options);
  const byteLength = column.length * element.byteWidth;
  const threadCount = getThreadCount(byteLength, call);
  const sizer = new StepSizer(MAX_STEP_ROW_GROUPS, THREADED_STEP_MS);
  const decodeStep = (start: number, end: number): void => {
    const stepSlices = slices.slice(start, end);
    for (const { view } of stepSlices) view.rowGroup.verifyHeader();
    decodeSlices(stepSlices, out, fill, shouldStream(into, byteLength), threadCount);
    call.reportProgress(countRows(stepSlices), column.length);
  };
  const decodeRange = (start: number, end: number): Steps => sizer.forEachRange(start, end, decodeStep);
  yield;
  yield* into ? decodeRange(0, slices.length) : forEachPopulatedRange(slices, out, decodeRange);
  return out;
}

/** Only numbers, Dates and timestamps take a `fill`. */
const readFilledValues = (rows: Column, fill: DecodeOptions['fill'], out: unknown[], offset: number): Steps =>
  new StepSizer(MAX_SCALAR_STEP_ROWS).forEachRange(0, rows.length, (start, end) => {
    const values = materializeValues(rows.slice(start, end), { fill, maxBytes: Infinity });
    for (let row = start; row < end; row++) out[offset + row] = values[row - start];
  });

function* decodeArray(column: Column, { fill, maxBytes }: DecodeOptions, call: AsyncCall): Steps<unknown[]> {
  // Without rows, it only checks `fill` against the type.
  if (fill !== undefined) materializeValues(column.slice(0, 0), { fill });
  const data = Column.getData(column);
  yield* checkArraySizeInSteps(data, resolveColumnLimit(data, maxBytes));
  const values = allocateArray(column.type, column.length);
  for (const slice of data.slices) {
    const { view, end, offset } = slice;
    yield;
    view.rowGroup.verifyHeader();
    if (fill === undefined) yield* readValuesInSteps(view.array, slice, values);
    else yield* readFilledValues(column.slice(offset, offset + end), fill, values, offset);
    call.reportProgress(offset + end, column.length);
  }
  return values;
}

function* decompressInSteps(
  bytes: Uint8Array,
  { type, ...options }: OpenOptions & DecodeOptions,
  call: AsyncCall,
): AsyncSteps<TypedArray | unknown[]> {
  const column = yield* openInSteps(bytes, type);
  yield* verifyUnlistedInMemory(bytes, false);
  const values = yield* (returnsArray(column, options.into) ? decodeArray : decodeTypedArray)(column, options, call);
  call.reportProgress(column.length, column.length);
  return values;
}

/** Gives what `decompress` would. Do not modify `bytes` or `into` until it settles. */
export function decompressAsync<A extends TypedArray>(
  bytes: Uint8Array,
  options: OpenOptions & DecodeOptions<A> & AsyncOptions & { into: A },
): Promise<A>;
export function decompressAsync<T extends Type = Type>(
  bytes: Uint8Array,
  options?: OpenOptions<T> & DecodeOptions & AsyncOptions,
): Promise<Decompressed<T>>;
export async function decompressAsync(
  bytes: Uint8Array,
  options?: OpenOptions & DecodeOptions & AsyncOptions,
): Promise<TypedArray | unknown[]> {
  const { signal, threads, onProgress, ...copy } = readOptions('decompressAsync', options, OPTION_NAMES);
  const call = new AsyncCall({ signal, threads, onProgress });
  call.watchLengths(bytes, copy.into);
  return runSteps(decompressInSteps(bytes, copy, call), call);
}
