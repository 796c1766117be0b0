import type { TypeOrigin } from '../builders/array-builder.ts';
import { TypeInference } from '../builders/infer.ts';
import { createArraySource } from '../builders/source.ts';
import { isStableType } from '../builders/stable-type.ts';
import { createJob, createJobFromSource, createSampledJob, needsInference } from '../column/compression-job.ts';
import { COMPRESS_OPTION_NAMES, type CompressOptions, type Input } from '../column/options.ts';
import type { CompressionJob } from '../serde/write.ts';
import { SchemaMismatch } from '../types/conversion-error.ts';
import { readOptions } from '../types/options.ts';
import type { Type } from '../types/type.ts';
import { ASYNC_OPTION_NAMES, AsyncCall, type AsyncOptions } from './async-call.ts';
import { ParallelCompression, type ParallelJob } from './parallel-compression.ts';
import { inferRows } from './row-steps.ts';
import { type AsyncSteps, runSteps, type Steps } from './steps.ts';

const OPTION_NAMES = [...COMPRESS_OPTION_NAMES, ...ASYNC_OPTION_NAMES] as const;

/** A type is first inferred from this share of the rows. If all rows fit it, it is the one that all would give. */
const SAMPLED_SHARE = 1 / 16;
const MIN_SAMPLED_ROWS = 32;
const MAX_SAMPLED_ROWS = 4096;

type RunJob = (job: CompressionJob, origin: TypeOrigin) => AsyncSteps<Uint8Array<ArrayBuffer>>;

function* inferLeadingType(rows: readonly unknown[], rowCount: number): Steps<Type> {
  const inference = new TypeInference();
  yield* inferRows(inference, rows, rowCount);
  const type = inference.getType();
  yield;
  return type;
}

function* compressUntypedRows(
  rows: readonly unknown[],
  options: CompressOptions,
  runJob: RunJob,
): AsyncSteps<Uint8Array<ArrayBuffer>> {
  const sampledRowCount = Math.min(MAX_SAMPLED_ROWS, Math.floor(SAMPLED_SHARE * rows.length));
  const sampledType = sampledRowCount >= MIN_SAMPLED_ROWS && (yield* inferLeadingType(rows, sampledRowCount));
  const job = sampledType && isStableType(sampledType) && createSampledJob(rows, { type: sampledType }, options);
  try {
    if (job) return yield* runJob(job, 'sampled');
  } catch (error) {
    if (!(error instanceof SchemaMismatch)) throw error;
  }
  const source = createArraySource(rows, yield* inferLeadingType(rows, rows.length), 'inferred');
  return yield* runJob(createJobFromSource(source, options), 'inferred');
}

/** Gives the bytes of `compress`. Do not modify the values until it settles. */
export async function compressAsync<T extends Type = Type>(
  values: NoInfer<Input<T>>,
  options?: CompressOptions<T> & AsyncOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const { signal, threads, onProgress, ...copy } = readOptions('compressAsync', options, OPTION_NAMES);
  const call = new AsyncCall({ signal, threads, onProgress });
  function* runJob(job: CompressionJob, origin: TypeOrigin): ReturnType<RunJob> {
    const schemes = copy.schemes && Array.from(copy.schemes, ({ name }) => name);
    yield;
    return yield* new ParallelCompression({ ...job, values, origin, schemes } as ParallelJob, call).run();
  }
  const steps = needsInference(values, copy)
    ? compressUntypedRows(values, copy, runJob)
    : runJob(createJob(values, copy), 'declared');
  call.watchLengths(values, copy.validity);
  return runSteps(steps, call);
}
