// Turns the user's values and validated options into what `writeFile` takes.

import { SampledSchema } from '../builders/sampled-schema.ts';
import { createArraySource, createSource, type Source } from '../builders/source.ts';
import { checkEditionSupport, findUnsupportedType } from '../schemes/edition-support.ts';
import { resolveSettings } from '../schemes/levels.ts';
import { getCompressor } from '../schemes/registry.ts';
import { withMetadata } from '../serde/descriptor.ts';
import type { CompressionJob } from '../serde/write.ts';
import type { Type } from '../types/type.ts';
import type { CompressOptions } from './options.ts';

export function createJobFromSource(source: Source, options: CompressOptions): CompressionJob {
  const settings = resolveSettings(options);
  const { edition, level } = settings;
  const compressor = getCompressor(settings, options.schemes);
  if (edition !== 'latest') checkEditionSupport(source.type, compressor);
  const { type, container, metadata } = source;
  return { source, descriptor: withMetadata({ type, container, edition, level }, metadata), compressor };
}

export const createJob = (values: unknown, options: CompressOptions): CompressionJob =>
  createJobFromSource(createSource(values, options.type, options.validity), options);

export const needsInference = (values: unknown, { type, validity }: CompressOptions): values is unknown[] =>
  Array.isArray(values) && type === undefined && validity === undefined;

const isSupported = (type: Type, options: CompressOptions): boolean =>
  options.edition === undefined || !findUnsupportedType(type, getCompressor(resolveSettings(options)));

/** The job for the schema's current type. Undefined if it has none, or one that the edition lacks: more rows may change it. */
export function createSampledJob(
  rows: readonly unknown[],
  { type }: Pick<SampledSchema, 'type'>,
  options: CompressOptions,
): CompressionJob | undefined {
  if (!type || !isSupported(type, options)) return undefined;
  return createJobFromSource(createArraySource(rows, type, 'sampled'), options);
}

/** As `run(createJob(values, options))`, but first tries types from samples. It may abort `run` and call it again. */
export function runJob<T>(values: unknown, options: CompressOptions, run: (job: CompressionJob) => T): T {
  for (const schema = needsInference(values, options) && new SampledSchema(values); schema;) {
    const job = createSampledJob(values as unknown[], schema, options);
    if (!job) break;
    try {
      return run(job);
    } catch (error) {
      schema.handleMismatch(error);
    }
  }
  return run(createJob(values, options));
}
