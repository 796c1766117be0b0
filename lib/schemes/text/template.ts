import { scratch, withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { KERNEL_FAILURE } from '../../addon/text-kernels.ts';
import { type SlottedRunsArgs, textStreamKernels } from '../../addon/text-stream-kernels.ts';
import { getBinaryArguments, getTakenByteLength, getValueBytes } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { MAX_ENTRY_BYTES } from '../../encodings/text/joined.ts';
import { allocateRows, getOutputArguments } from '../../encodings/text/padded.ts';
import { TemplateArray } from '../../encodings/text/template.ts';
import { NumericKind } from '../../types/numbers.ts';
import { type Compressor, SchemeExclusions } from '../compressor.ts';
import { type DistinctValues, findDistinctValues } from './distinct.ts';
import { encodeEntries } from './lz-streams.ts';
import { sampleRows } from './sample.ts';
import { findSlots, summarizeSlots } from './template-slots.ts';
import { encodeStreams, planStreams } from './template-streams.ts';
import { writeTemplates } from './template-writer.ts';

interface TemplateLimits {
  /** The bytes of the distinct skeletons, as a fraction of those of all skeletons: in a sample, and in the whole text. */
  readonly maxSampledFraction: number;
  readonly maxFraction: number;
  /** The first read of any row decodes all templates. */
  readonly maxSkeletonBytes: number;
}

const BALANCED_LIMITS: TemplateLimits = { maxSampledFraction: 0.65, maxFraction: 0.25, maxSkeletonBytes: 256 << 10 };
const COMPACT_LIMITS: TemplateLimits = { maxSampledFraction: 1, maxFraction: 0.6, maxSkeletonBytes: 1 << 20 };

const MIN_BYTES = 4096;
const MIN_ROWS = 32;
const SAMPLE_ROWS = 128;
const MAX_SAMPLE_BYTES = 64 << 10;
/** With fewer digit runs in each row, templates are little more than a dictionary. */
const MIN_RUNS_PER_ROW = 0.5;
/** The kernel needs capacity for this many more runs than it finds. */
const SPARE_RUNS = 64;

interface SplitRows extends DistinctValues {
  readonly skeletons: BinaryArray;
  readonly runs: Span;
  readonly distinctBytes: number;
}

/** In scratch memory. Returns undefined for too few or too many runs, or too many distinct skeletons. */
function splitRows(canonical: BinaryArray, maxRunsPerByte: number, maxFraction: number): SplitRows | undefined {
  const byteLength = getValueBytes(canonical).length;
  const skeletons = allocateRows(canonical.length, byteLength);
  const runs = scratch.allocate(8, Math.ceil(byteLength * maxRunsPerByte) + SPARE_RUNS);
  // biome-ignore format: an array and its offset belong together
  const runCount = textStreamKernels.splitDigitRuns(...getBinaryArguments(canonical), ...getOutputArguments(skeletons),
    runs.length, runs.array, runs.byteOffset);
  if (runCount === KERNEL_FAILURE || runCount < MIN_RUNS_PER_ROW * canonical.length) return undefined;
  const distinct = findDistinctValues(skeletons);
  if (!distinct) return undefined;
  const distinctBytes = getTakenByteLength(skeletons, distinct.firstRows);
  if (distinctBytes > maxFraction * getValueBytes(skeletons).length) return undefined;
  return {
    codes: distinct.codes,
    firstRows: distinct.firstRows,
    skeletons,
    runs: runs.slice(0, runCount),
    distinctBytes,
  };
}

/** Returns undefined if a sample does not suit templates. */
function sampleRunsPerByte(canonical: BinaryArray, limits: TemplateLimits): number | undefined {
  const meanLength = getValueBytes(canonical).length / canonical.length;
  const sample = sampleRows(canonical, Math.min(SAMPLE_ROWS * meanLength, MAX_SAMPLE_BYTES));
  const split = splitRows(sample, 1, limits.maxSampledFraction);
  return split && split.runs.length / getValueBytes(sample).length;
}

/** For rows that differ mostly in their numbers, such as the lines of a log. */
export function encodeTemplates(
  canonical: BinaryArray,
  isString: boolean,
  compressor: Compressor,
): TemplateArray | undefined {
  const byteLength = getValueBytes(canonical).length;
  if (byteLength < MIN_BYTES || canonical.length < MIN_ROWS) return undefined;
  const limits = compressor.level.name === 'compact' ? COMPACT_LIMITS : BALANCED_LIMITS;
  const runsPerByte = withScratch(() => sampleRunsPerByte(canonical, limits));
  const split = runsPerByte && splitRows(canonical, Math.min(2 * runsPerByte, 1), limits.maxFraction);
  if (!split || split.distinctBytes > limits.maxSkeletonBytes) return undefined;
  const { codes, firstRows, runs } = split;
  const slots = findSlots(split.skeletons.take({ indices: firstRows }));
  // biome-ignore format: an array and its offset belong together
  const input: SlottedRunsArgs = [codes.length, codes.array, codes.byteOffset, firstRows.length, slots.offsets, 0,
    slots.contexts.length, runs.length, runs.array, runs.byteOffset];
  const plan = planStreams(slots, summarizeSlots(input, slots));
  const templates = writeTemplates(canonical.take({ indices: firstRows }), plan.slotActions);
  if (getValueBytes(templates).length > MAX_ENTRY_BYTES) return undefined;
  return new TemplateArray(
    byteLength,
    encodeEntries(templates, compressor),
    compressor.compressPhysical(codes, NumericKind.unsigned, SchemeExclusions.noDivisor),
    encodeStreams(input, plan, compressor),
    isString,
  );
}
