import { type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import { type CostEstimate, SchemeInput, type SchemeVersion, type SelectedEstimate } from './compressor.ts';

/** The children of a page that are below this fraction of its size, such as its patches, get no costly scheme. */
const NEGLIGIBLE_PAGE_FRACTION = 1 / 16;
/** A page that exceeds the mean by this factor is unlike the others, and gets a selection of its own. */
const MAX_PAGE_SIZE_RATIO = 1.15;

const getSmaller = (a: PhysicalArray | undefined, b: PhysicalArray): PhysicalArray =>
  a && a.byteLength < b.byteLength ? a : b;

/** Tracks the two lowest estimates for one input. The result is never larger than the raw encoding. */
export class SchemeSelector implements SelectedEstimate {
  cost: number;
  private secondCost: number;
  private best: CostEstimate | undefined = undefined;
  private bestScheme: SchemeVersion | undefined = undefined;
  private second: CostEstimate | undefined = undefined;
  private readonly input: SchemeInput;

  constructor(input: SchemeInput) {
    this.input = input;
    this.cost = this.secondCost = 1 + input.values.byteLength;
  }

  addEstimate(estimate: CostEstimate, cost: number, scheme?: SchemeVersion): void {
    if (cost < this.cost) {
      this.second = this.best;
      this.secondCost = this.cost;
      this.best = estimate;
      this.bestScheme = scheme;
      this.cost = cost;
    } else if (cost < this.secondCost) {
      this.second = estimate;
      this.secondCost = cost;
    }
  }

  encode(): PhysicalArray {
    const { input } = this;
    this.raiseNegligibleBytes(input);
    const array = this.best?.encode();
    if (
      array &&
      array.byteLength <= Math.min(this.secondCost * input.compressor.level.maxEstimateError, input.values.byteLength)
    )
      return array;
    return getSmaller(this.second?.encode(), getSmaller(array, new PrimitiveArray(input.values)));
  }

  /** A second selection would sample the same blocks, so its transforms would give the same estimates. */
  encodeFull(full: SchemeInput): PhysicalArray {
    if (full.isPage) return this.encodeAsPage(full);
    const { compressor } = full;
    // So small a sample may be part of a sequence, or constant where the full input is not.
    if (this.cost <= this.input.negligibleBytes) return compressor.selectScheme(full).encode();
    if (!this.best?.encodeFull) return compressor.selectScheme(full, Infinity, false).encode();
    const scale = this.raiseNegligibleBytes(full);
    const array = this.best.encodeFull(full);
    const maxByteLength = Math.min(full.values.byteLength, this.secondCost * scale * compressor.level.maxEstimateError);
    return array && array.byteLength <= maxByteLength
      ? array
      : getSmaller(array, compressor.selectScheme(full).encode());
  }

  private encodeAsPage(original: SchemeInput): PhysicalArray {
    const { compressor, values, depth } = original;
    // The schemes may have been selected for the bits of floats, as integers.
    const page = new SchemeInput(compressor, values, this.input.numericKind, this.input.exclusions, depth);
    const meanCost = (this.cost * page.length) / this.input.length;
    page.isPage = true;
    page.negligibleBytes = Math.max(original.negligibleBytes, Math.floor(meanCost * NEGLIGIBLE_PAGE_FRACTION));
    const array = this.applyBest(page);
    return array && array.byteLength <= Math.min(values.byteLength, meanCost * MAX_PAGE_SIZE_RATIO)
      ? array
      : getSmaller(array, compressor.selectScheme(page).encode());
  }

  private applyBest(page: SchemeInput): PhysicalArray | undefined {
    const { best } = this;
    if (best?.encodePage) return best.encodePage(page);
    if (page.stats.runCount === 1) return undefined;
    return best?.encodeFull ? best.encodeFull(page) : this.bestScheme?.estimate(page, Infinity)?.encode();
  }

  /** Tells the children of `target` how large their parent will be. Returns its length over that of `input`. */
  private raiseNegligibleBytes(target: SchemeInput): number {
    const scale = target.length / this.input.length;
    target.negligibleBytes = Math.max(
      target.negligibleBytes,
      Math.floor(this.cost * scale * target.compressor.level.negligibleFraction),
    );
    return scale;
  }
}
