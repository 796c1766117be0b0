import { allocateResult } from '../addon/allocate.ts';
import { SizeLimit } from '../types/max-bytes.ts';

/** Collects the parts of an exported file, and throws once they exceed `maxBytes`. */
export class LimitedOutput {
  private readonly parts: Uint8Array[] = [];
  private readonly limit: SizeLimit;

  constructor(maxBytes: number) {
    this.limit = new SizeLimit(maxBytes);
  }

  /** Borrows `part` until `finish`. */
  append(part: Uint8Array): void {
    this.limit.add(part.length);
    this.parts.push(part);
  }

  /** The result is the whole of its buffer. */
  finish(): Uint8Array<ArrayBuffer> {
    const output = allocateResult(this.limit.byteLength);
    let byteOffset = 0;
    for (const part of this.parts) {
      output.set(part, byteOffset);
      byteOffset += part.length;
    }
    return output;
  }
}
