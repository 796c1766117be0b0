import type { Type } from './kinds.ts';
import { BoundedMap } from './type-cache.ts';

/** Compiling costs about as much as this many rows save. */
export const COMPILE_THRESHOLD_ROWS = 512;
const MAX_CACHED_TYPES = 2048;

let isCodegenAllowed = true;
let compiledCount = 0;

/**
 * Compiles a copy of a function for each hot type. V8 keeps type feedback per copy of its source, so one that
 * all types share ends up slow for every one of them. Where code cannot be made from strings, all share the generic
 * one.
 */
export class CodegenCache<F, T extends Type = Type> {
  /** Rows seen so far, until there is a function. */
  private readonly cache = new BoundedMap<string, number | F>(MAX_CACHED_TYPES);
  private readonly generic: F;
  private readonly source: (type: T) => string;

  /**
   * `source` gives an expression that does what `generic` does. It defaults to the text of `generic`, which must then
   * be an arrow function that uses nothing but its arguments and globals. User input goes in only through `toStringLiteral`.
   */
  constructor(generic: F, source: (type: T) => string = () => String(generic)) {
    this.generic = generic;
    this.source = source;
  }

  /** The function to use for about this many more rows. */
  getFunction(type: T, rowCount: number): F {
    if (!isCodegenAllowed) return this.generic;
    const cached = this.cache.get(type.name);
    if (cached !== undefined && typeof cached !== 'number') return cached;
    const totalRowCount = ((cached as number | undefined) ?? 0) + rowCount;
    const compiled = totalRowCount >= COMPILE_THRESHOLD_ROWS ? this.compile(type) : undefined;
    this.cache.set(type.name, compiled ?? totalRowCount, cached === undefined ? type.name.length : 0);
    return compiled ?? this.generic;
  }

  private compile(type: T): F | undefined {
    const source = this.source(type);
    // Bundlers and coverage tools add calls to helpers of their own, which a copy could not reach.
    if (source === String(this.generic) && /\b(__|cov_)\w/.test(source)) return this.generic;
    try {
      // V8 would share one function between equal sources, so each is numbered.
      return new Function(`'use strict'; return ${source} // ${compiledCount++}`)();
    } catch (error) {
      if (!(error instanceof EvalError)) throw error;
      isCodegenAllowed = false;
      return undefined;
    }
  }
}

/** A string as source text that is only ever that string. */
export const toStringLiteral = (text: string): string => JSON.stringify(text);

/** `part0, part1, ...` */
export const listVariables = (prefix: string, items: readonly unknown[]): string =>
  items.map((_, i) => prefix + i).join();
