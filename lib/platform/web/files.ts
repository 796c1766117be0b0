// There is no file system, so everything that takes a path throws.

function rejectPath(path: string | URL): never {
  throw new TypeError(
    `'${path}' is taken as a file path, which requires Node. Pass a Blob or a stream instead, or give openFile an ` +
      'absolute http(s) URL',
  );
}

export { rejectPath as getFileVersion, rejectPath as resolvePath };

/** Callers also use it with `instanceof`. */
export class FileReader {
  constructor(path: string) {
    rejectPath(path);
  }

  static async open(path: string | URL): Promise<never> {
    return rejectPath(path);
  }

  static readPathSync(path: string): never {
    return rejectPath(path);
  }
}

export { FileReader as FileDestination };

export const LockedFile = { acquire: async (path: string): Promise<never> => rejectPath(path) };

export const getTemporaryDirectory = (): string => '';

export const UnlinkedFile = {
  async create(): Promise<never> {
    throw new RangeError(
      'The rows to sort exceed sortBufferBytes, and a temporary file requires Node; raise that option',
    );
  },
};
