// Detects the delimiter from the start of a file.

import { createError, quoteExcerpt } from '../../text/messages.ts';
import type { ReaderOptions } from './options.ts';
import { type Prefix, readSample, type Sample } from './sample.ts';
import type { Dialect } from './tokenizer.ts';

export const DETECTED_DELIMITERS = [',', ';', '\t', '|'];

interface Candidate extends Sample {
  readonly delimiter: string;
}

const splitsFirstRow = ({ rows }: Sample): boolean => rows.length > 0 && rows[0].cellCount > 1;

const isRectangular = (sample: Sample): boolean =>
  splitsFirstRow(sample) && sample.rows.every(({ cellCount }) => cellCount === sample.rows[0].cellCount);

const hasValidQuotes = ({ error, hasStrayQuote }: Sample): boolean => !error && !hasStrayQuote;

/** The fraction of rows that have several cells, and as many as the previous row. */
function scoreConsistency({ rows }: Sample): number {
  const consistent = rows.filter(
    ({ cellCount }, i) => cellCount > 1 && (i === 0 || cellCount === rows[i - 1].cellCount),
  );
  return consistent.length / rows.length;
}

/** Returns the one delimiter that gives a rectangular table, or else the most likely one, for a useful error later. */
function chooseDelimiter(candidates: readonly Candidate[]): string | undefined {
  const rectangular = candidates.filter(isRectangular);
  const finalists = rectangular.some(hasValidQuotes) ? rectangular.filter(hasValidQuotes) : rectangular;
  if (finalists.length === 1) return finalists[0].delimiter;
  if (finalists.length > 1) {
    const delimiters = finalists.map(({ delimiter }) => quoteExcerpt(delimiter)).join(' and ');
    throw createError(
      SyntaxError,
      (option) => `both ${delimiters} could be the delimiter; choose with ${option('delimiter')}`,
    );
  }
  const [mostLikely] = candidates
    .filter((candidate) => scoreConsistency(candidate) >= 0.5)
    .sort((a, b) => scoreConsistency(b) - scoreConsistency(a));
  return (mostLikely ?? candidates.find(splitsFirstRow))?.delimiter;
}

export function detectDialect(
  prefix: Prefix,
  { isTsv, delimiter, quotes: allowsQuotes = true }: ReaderOptions,
): Dialect {
  if (delimiter !== undefined) return { delimiter, allowsQuotes };
  const occurs = (character: string): boolean => prefix.bytes.includes(character.charCodeAt(0));
  if (isTsv && occurs('\t')) return { delimiter: '\t', allowsQuotes };
  const candidates = DETECTED_DELIMITERS.filter(occurs).map((character) => ({
    delimiter: character,
    ...readSample(prefix, { delimiter: character, allowsQuotes }, 2),
  }));
  return { delimiter: chooseDelimiter(candidates) ?? (isTsv ? '\t' : ','), allowsQuotes };
}
