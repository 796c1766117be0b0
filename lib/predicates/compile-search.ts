import { encodeLatin1, encodeUtf8 } from '#platform';
import { queryKernels, SearchMode } from '../addon/query-kernels.ts';
import { Span } from '../addon/span.ts';
import type { StringArrayArgs } from '../addon/text-kernels.ts';
import { writeBits } from '../types/bitmaps.ts';
import { JsType } from '../types/js-type.ts';
import { viewAsBytes } from '../types/numbers.ts';
import type { CompiledPredicate, DigitPattern } from './compiled-predicate.ts';
import type { Search } from './predicate.ts';

/** Knuth-Morris-Pratt. `includes` of strings and of Buffers takes quadratic time for a long, repetitive needle. */
function createLinearSearch(needle: Uint8Array): (text: Uint8Array) => boolean {
  // For each length of a partial match, that of its longest proper suffix that is a prefix too.
  const borders = new Int32Array(needle.length + 1);
  const extendMatch = (matchLength: number, byte: number): number => {
    let length = matchLength;
    while (length > 0 && needle[length] !== byte) length = borders[length];
    return needle[length] === byte ? length + 1 : 0;
  };
  for (let i = 1; i < needle.length; i++) borders[i + 1] = extendMatch(borders[i], needle[i]);
  return (text) => {
    let matchLength = 0;
    for (let i = 0; i < text.length && matchLength < needle.length; i++)
      matchLength = extendMatch(matchLength, text[i]);
    return matchLength === needle.length;
  };
}

function searchEachRow(rows: StringArrayArgs, containsNeedle: (text: Uint8Array) => boolean, out: Span): void {
  const [count, offsetArray, offsetsStart, byteLength, dataArray, dataStart] = rows;
  const offsets = new Span(offsetArray, offsetsStart, 4, count + 1);
  const data = viewAsBytes(new Span(dataArray, dataStart, 1, byteLength));
  writeBits(out, count, (row) => containsNeedle(data.subarray(offsets.get(row), offsets.get(row + 1))));
}

function createTextSearch({ name }: Search, bytes: Uint8Array): CompiledPredicate {
  return {
    compareText(rows, out) {
      if (!queryKernels.searchStrings(...rows, bytes.length, bytes, 0, SearchMode[name], out.array, out.byteOffset))
        searchEachRow(rows, createLinearSearch(bytes), out);
    },
  };
}

/** A pattern takes time for each of its bytes at each position, and needs a byte that it lacks. */
const MAX_PATTERN_BYTES = 255;

function createDigitPattern(bytes: Uint8Array): DigitPattern {
  const escaped = bytes.toHex().replace(/../g, '\\x$&');
  // Without the lookbehind, a long run of digits would be matched again from each of them.
  const source = escaped.replace(/(?:\\x3\d)+/g, (_, index) => (index === 0 ? '(?<!\\d)\\d+' : '\\d+'));
  let separator = 255;
  while (bytes.includes(separator)) separator--;
  return { expression: new RegExp(source, 'g'), separator };
}

/** Undefined if the bytes of a row do not decide: half of a surrogate pair is found in a string, but not in its UTF-8. */
export function compileSearch(search: Search): CompiledPredicate | undefined {
  const { text } = search;
  if (!text.isWellFormed()) return undefined;
  const bytes = search.jsType === JsType.string ? encodeUtf8(text) : encodeLatin1(text);
  const compiled = createTextSearch(search, bytes);
  if (!/\d/.test(text)) return { ...compiled, ignoresDigits: true };
  return bytes.length > MAX_PATTERN_BYTES ? compiled : { ...compiled, digitPattern: createDigitPattern(bytes) };
}
