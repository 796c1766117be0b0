import { readIpcSources } from '../../interop/arrow/from-arrow.ts';
import { resolveMaxBytes } from '../../types/max-bytes.ts';
import type { FormatReader } from './types.ts';

/** Record batches are buffered up to this size. The last row group of each buffer is a short one. */
const BUFFER_BYTES = 32 << 20;

export const readArrow: FormatReader = async (input, fileWriter, { maxBytes }) => {
  const file = await input.readWhole();
  const { byteLength } = file;
  let readByteCount = 0;
  const read = (byteOffset: number, length: number): Uint8Array => {
    readByteCount += length;
    input.fractionRead = Math.min(1, readByteCount / byteLength);
    return file.read(byteOffset, length);
  };
  await fileWriter.writeSources(
    readIpcSources({ byteLength, read }, resolveMaxBytes(maxBytes, byteLength), BUFFER_BYTES),
  );
};
