// DuckDB's C API, on which @duckdb/node-api is built. Only this level copies whole vectors. It is an optional
// dependency, so it is loaded on first use.
import type * as Bindings from '@duckdb/node-bindings';

/** Defined once `loadBindings` has resolved. */
export let duckdb: typeof Bindings.default;

export async function loadBindings(): Promise<void> {
  try {
    duckdb ??= (await import('@duckdb/node-bindings')).default;
  } catch (cause) {
    throw new Error('registerTable cannot load @duckdb/node-bindings, which comes with @duckdb/node-api', { cause });
  }
}
