import type { TypedArray } from '../../addon/memory-kernels.ts';
import { type NumberType, numberTypes } from '../../types/numbers.ts';
import { UsageError } from '../errors.ts';
import { getExtension, NUMBER_TYPES, stripGzExtension } from '../formats.ts';
import type { Input } from '../input.ts';
import type { FormatReader } from './types.ts';

async function* readNumbers(
  input: Input,
  { byteWidth, array: ArrayClass, name }: NumberType,
): AsyncGenerator<TypedArray> {
  // Even an empty input yields a typed array, so that the result decodes to one.
  yield new ArrayClass(0);
  let remainder: Uint8Array = new Uint8Array(0);
  for await (const chunk of input.readChunks()) {
    const bytes =
      remainder.length === 0 && chunk.byteOffset % byteWidth === 0 ? chunk : Buffer.concat([remainder, chunk]);
    const count = Math.floor(bytes.length / byteWidth);
    remainder = bytes.subarray(count * byteWidth);
    yield new ArrayClass(bytes.buffer as ArrayBuffer, bytes.byteOffset, count);
  }
  if (remainder.length > 0) throw new Error(`its size is not a multiple of ${byteWidth}, the bytes in one ${name}`);
}

export const readRaw: FormatReader = (input, fileWriter, { type = [getExtension(stripGzExtension(input.path))] }) => {
  const name = NUMBER_TYPES.find((known) => known === type.join().toLowerCase());
  if (!name) throw new UsageError(`raw input needs --type with one of: ${NUMBER_TYPES.join(', ')}`);
  return fileWriter.writeValues(readNumbers(input, numberTypes[name]), numberTypes[name]);
};
