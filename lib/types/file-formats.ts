// Recognizes the input that a reader was given by mistake. It runs only after that reader has failed.
import { LanepackError } from './errors.ts';

/** Each with the bytes that it starts with, in hex, and the function that reads it. */
// biome-ignore format: a format a line
const listFormats = () => ({
  lanepack: ['lanepack data', /^4c50(4b|41|54)/, 'open of lanepack'],
  parquet: ['a Parquet file', /^504152(31|45)/, 'fromParquet of lanepack/parquet'],
  arrow: ['Arrow IPC data', /^(4152524f5731|ffffffff.[08]..0000)/, 'fromArrow of lanepack/arrow'],
  vortex: ['a Vortex file', /^56545846/, 'fromVortex of lanepack/vortex'],
  feather1: ['a Feather 1 file', /^46454131/],
  orc: ['an ORC file', /^4f5243[01]/],
  avro: ['an Avro file', /^4f626a01/],
  sqlite: ['an SQLite database', /^53514c6974652066/],
  npy: ['a NumPy file', /^934e554d5059/],
  hdf5: ['an HDF5 file', /^89484446/],
  gzip: ['gzip data', /^1f8b08/],
  zstd: ['zstd data', /^28b52ffd/],
  lz4: ['LZ4 data', /^04224d18/],
  xz: ['xz data', /^fd377a585a00/],
  bzip2: ['bzip2 data', /^425a683.314159/],
  zip: ['a zip archive', /^504b0(304|506)/],
  text: ['text, such as CSV or JSON', /^(efbbbf|(0[9ad]|[2-6].|7[^f]){5,}$)/],
}) satisfies Record<string, [description: string, signature: RegExp, reader?: string]>;

export type FileFormat = keyof ReturnType<typeof listFormats>;

/** The length of the prefix that tells the formats apart. */
export const FORMAT_PREFIX_BYTES = 10;

/** Its `message` ends with the name of the function that reads the input, if there is one. */
export class WrongFormatError extends LanepackError {
  readonly format: FileFormat;
  /** The message without that advice. */
  readonly diagnosis: string;

  constructor(format: FileFormat, expectedDescription: string) {
    const [description, , reader] = listFormats()[format] as [string, RegExp, string?];
    const diagnosis = `The input is ${description}, not ${expectedDescription}`;
    super('ERR_CORRUPT', reader ? `${diagnosis}; read it with ${reader}` : diagnosis);
    this.format = format;
    this.diagnosis = diagnosis;
  }
}

export function detectFormat(bytes: Uint8Array): FileFormat | undefined {
  const prefix = Uint8Array.from(bytes.subarray(0, FORMAT_PREFIX_BYTES)).toHex();
  return Object.entries(listFormats()).find(([, [, signature]]) => signature.test(prefix))?.[0] as
    | FileFormat
    | undefined;
}

/** Throws if `bytes` start as a known format other than `expected` does. */
export function rejectOtherFormat(bytes: Uint8Array, expected: FileFormat): void {
  const format = detectFormat(bytes);
  if (format && format !== expected) throw new WrongFormatError(format, listFormats()[expected][0]);
}
