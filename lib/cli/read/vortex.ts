import { fromVortex } from '../../interop/vortex/read/column.ts';
import type { FormatReader } from './types.ts';

/** The file is held in memory, still compressed, and is decoded one row group at a time. */
export const readVortex: FormatReader = async (input, fileWriter, { maxBytes }) => {
  const file = await input.readWhole();
  await fileWriter.writeColumn(fromVortex(file.read(0, file.byteLength), { maxBytes }));
};
