import type { FileHandle } from 'node:fs/promises';
import { createRandomName } from './file-destination.ts';
import { FileReader } from './file-reader.ts';

const loadFs = () => process.getBuiltinModule('node:fs/promises');
const loadPath = () => process.getBuiltinModule('node:path');

/** Beside an output file there is room for its rows, whereas the directory of the system is often in memory. */
export function getTemporaryDirectory(outputPath: string | undefined): string {
  const { statSync } = process.getBuiltinModule('node:fs');
  const isFile = outputPath !== undefined && statSync(outputPath, { throwIfNoEntry: false })?.isFile() !== false;
  return isFile ? loadPath().dirname(outputPath) : process.getBuiltinModule('node:os').tmpdir();
}

/** A private temporary file. It has no name, so it is removed however the process ends. */
export class UnlinkedFile extends FileReader {
  writtenBytes = 0;
  private readonly path: string;

  private constructor(handle: FileHandle, path: string) {
    super(handle, undefined);
    this.path = path;
  }

  static async create(directory: string): Promise<UnlinkedFile> {
    const path = `${directory}${loadPath().sep}.lanepack-${createRandomName()}.tmp`;
    const file = new UnlinkedFile(await loadFs().open(path, 'wx+', 0o600), path);
    try {
      await loadFs().unlink(path);
      return file;
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  async append(bytes: Uint8Array): Promise<void> {
    await this.handle.writeFile(bytes).catch((error: Error) => {
      throw Object.assign(error, { path: this.path });
    });
    this.writtenBytes += bytes.length;
  }
}
