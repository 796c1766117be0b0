import { type LanepackFile, openFile } from '../io/file.ts';
import { WrongFormatError } from '../types/file-formats.ts';
import { getPathFormat, stripGzExtension } from './formats.ts';
import type { Input } from './input.ts';

/** Opens the input as a lanepack file. */
export async function openCompressed(input: Input, maxBytes: number | undefined): Promise<LanepackFile> {
  const bytes = await input.readWhole();
  try {
    return await openFile(bytes, { maxBytes });
  } catch (error) {
    const format = getPathFormat(stripGzExtension(input.path));
    const isNamed = error instanceof WrongFormatError && error.format !== 'text';
    if (!format || format === 'raw' || isNamed) throw error;
    throw new Error(`this is not a lanepack file; to make one, run: lanepack compress ${input.path}`);
  }
}
