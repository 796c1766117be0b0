import type { TypedArray } from '../addon/memory-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { getNumberType } from '../types/numbers.ts';
import { CascadingCompressor } from './cascading-compressor.ts';
import type { SchemeVersion } from './compressor.ts';
import { type Edition, editions, getEditionIds } from './editions.ts';

/** A way of compressing numbers, in one of its versions. Each scheme is exported as its first version. */
export class Scheme {
  readonly name: string;
  /** @internal */
  readonly version: SchemeVersion;
  private readonly versions: readonly SchemeVersion[];

  /** @internal */
  constructor(versions: readonly SchemeVersion[], versionIndex = 0) {
    this.versions = versions;
    this.version = versions[versionIndex];
    this.name = this.version.name;
  }

  v1(): Scheme {
    return new Scheme(this.versions, 0);
  }

  v2(): Scheme {
    if (this.versions.length < 2) throw new RangeError(`The ${this.name} scheme has only one version`);
    return new Scheme(this.versions, 1);
  }

  /** The newest version that writes only ids of this edition, or of this list; failing that, the first. */
  refine(allowed: Edition | Iterable<string>): Scheme {
    const ids = typeof allowed === 'string' ? getEditionIds(allowed) : new Set(allowed);
    const newest = this.versions.findLastIndex(({ encodings }) => encodings.every(({ id }) => ids.has(id)));
    return new Scheme(this.versions, Math.max(newest, 0));
  }

  /** The ids that this version may give its own array. Its children have theirs. */
  producedEncodings(): string[] {
    return this.version.encodings.map(({ id }) => id);
  }

  /** The bytes that these values take with this version alone, with children and patches but without framing. */
  estimate(values: TypedArray): number {
    const type = getNumberType(values);
    if (!type) throw new TypeError('A scheme estimates a typed array');
    const compressor = new CascadingCompressor([this.version], editions.latest, this.version.minLevel ?? 'fast');
    let byteLength = 0;
    for (let start = 0; start < values.length; start += ROW_GROUP_ROWS) {
      const rowGroup = Span.of(values).slice(start, Math.min(values.length, start + ROW_GROUP_ROWS));
      byteLength += withScratch(() => compressor.compressPhysical(rowGroup, type.numericKind).byteLength);
    }
    return byteLength;
  }
}
