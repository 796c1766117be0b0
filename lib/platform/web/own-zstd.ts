import { decompress } from 'fzstd';

/** Only for the bytes that the build embeds: fzstd is small, but has no time bound on crafted input. */
export const decompressOwnZstd = (input: Uint8Array): Uint8Array<ArrayBuffer> =>
  decompress(input) as Uint8Array<ArrayBuffer>;
