// The table function that scans every registered table. Its parameter is the table's id.
import type {
  DataChunk,
  TableFunction,
  TableFunctionBindInfo,
  TableFunctionInitInfo,
  Vector,
} from '@duckdb/node-bindings';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { createConstantBitmap } from '../../arrays/nulls.ts';
import { Column } from '../../column/column.ts';
import type { LanepackFile } from '../../io/file.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { getChunkTypes, type Type } from '../../types/type.ts';
import { duckdb } from './bindings.ts';
import { FieldDecoder } from './field-decoder.ts';
import { type ArrayRange, createScan, type Retry, type Scan } from './scans.ts';
import { copyToVector, type VectorWriter, writeVector } from './vector.ts';

export interface Table {
  readonly source: Column | LanepackFile;
  /** One for each field. */
  readonly writers: readonly VectorWriter[];
}

/**
 * The first result column, which DuckDB requests if a query uses no other. It marks the one placeholder row that stands
 * for a Retry, since a chunk without rows would end the scan.
 */
export const STATE_COLUMN = 'state';
export const RowState = { ready: 0, retry: 1, sleep: 2 } as const;

/** The other columns have generated names, which the table's view replaces. */
export const getColumnName = (fieldIndex: number): string => `field${fieldIndex}`;

/** A table is owned by the connections that have registered it, and by its running scans. */
const tablesById = new Map<string, WeakRef<Table>>();
const collectedTables = new FinalizationRegistry<string>((id) => tablesById.delete(id));

/** The id is random, so that SQL on another connection cannot guess it. */
export function createTableId(table: Table): string {
  const id = crypto.randomUUID();
  tablesById.set(id, new WeakRef(table));
  collectedTables.register(table, id);
  return id;
}

function bindTable(info: TableFunctionBindInfo): void {
  const table = tablesById.get(duckdb.get_varchar(duckdb.bind_get_parameter(info, 0)))?.deref();
  if (!table) throw new Error('The lanepack table is no longer registered');
  duckdb.bind_add_result_column(info, STATE_COLUMN, duckdb.create_logical_type(duckdb.Type.UTINYINT));
  for (const [i, { logicalType }] of table.writers.entries())
    duckdb.bind_add_result_column(info, getColumnName(i), logicalType);
  duckdb.bind_set_cardinality(info, table.source.length, table.source instanceof Column);
  duckdb.bind_set_bind_data(info, table);
}

/** The numbers that a scan holds decoded, over all its fields. */
const MAX_WINDOW_VALUES = 1 << 19;

const getChunkLength = (rows: ArrayRange | Retry): number => (typeof rows === 'string' ? 1 : rows.end - rows.start);

/** Fills the chunks of one scan. */
class ChunkWriter {
  private readonly writers: readonly VectorWriter[];
  private readonly types: readonly Type[];
  /** For each vector of a chunk, the index of its field, or -1 for STATE_COLUMN. */
  private readonly vectorFields: readonly number[];
  private readonly fieldIndices: readonly number[];
  private readonly scan: Scan;
  /** One for each of `fieldIndices`. */
  private readonly decoders: readonly FieldDecoder[];

  constructor(info: TableFunctionInitInfo) {
    const { source, writers } = duckdb.init_get_bind_data(info) as Table;
    const length = duckdb.init_get_column_count(info);
    this.writers = writers;
    this.types = getChunkTypes(source.type);
    this.vectorFields = Array.from({ length }, (_, i) => duckdb.init_get_column_index(info, i) - 1);
    this.fieldIndices = [...new Set(this.vectorFields)].filter((index) => index >= 0);
    this.scan = createScan(source, this.fieldIndices);
    const windowRows = Math.floor(MAX_WINDOW_VALUES / this.fieldIndices.length);
    this.decoders = this.fieldIndices.map(() => new FieldDecoder(windowRows));
  }

  fillChunk(chunk: DataChunk): void {
    const rows = this.scan.readRows(duckdb.vector_size());
    duckdb.data_chunk_set_size(chunk, rows === 'done' ? 0 : getChunkLength(rows));
    if (rows === 'done') return;
    for (const [i, fieldIndex] of this.vectorFields.entries()) {
      withScratch(() => this.fillVector(duckdb.data_chunk_get_vector(chunk, i), fieldIndex, rows));
    }
  }

  private fillVector(vector: Vector, fieldIndex: number, rows: ArrayRange | Retry): void {
    const length = getChunkLength(rows);
    if (fieldIndex < 0) {
      const states = scratch.allocate(1, length);
      viewAsBytes(states).fill(RowState[typeof rows === 'string' ? rows : 'ready']);
      copyToVector(vector, states);
    } else if (typeof rows === 'string') {
      writeVector(this.writers[fieldIndex], vector, createEmptyArray(this.types[fieldIndex]), {
        length,
        validity: createConstantBitmap(length, 0),
      });
    } else {
      const index = this.fieldIndices.indexOf(fieldIndex);
      const array = this.decoders[index].decode(rows.arrays[index], rows);
      writeVector(this.writers[fieldIndex], vector, array, { length });
    }
  }
}

/** An exception must not reach the binding, so it is reported to DuckDB, which fails the query. */
const reportErrors =
  <Info, Args extends unknown[]>(
    setError: (info: Info, message: string) => void,
    callback: (info: Info, ...args: Args) => void,
  ) =>
  (info: Info, ...args: Args): void => {
    try {
      callback(info, ...args);
    } catch (error) {
      setError(info, error instanceof Error ? error.message : String(error));
    }
  };

/** A scan uses one DuckDB thread at a time: the callbacks run on the JS thread anyway, and rows keep their order. */
export function createTableFunction(name: string): TableFunction {
  const tableFunction = duckdb.create_table_function();
  duckdb.table_function_set_name(tableFunction, name);
  duckdb.table_function_add_parameter(tableFunction, duckdb.create_logical_type(duckdb.Type.VARCHAR));
  duckdb.table_function_supports_projection_pushdown(tableFunction, true);
  duckdb.table_function_set_bind(tableFunction, reportErrors(duckdb.bind_set_error, bindTable));
  duckdb.table_function_set_init(
    tableFunction,
    reportErrors(duckdb.init_set_error, (info) => duckdb.init_set_init_data(info, new ChunkWriter(info))),
  );
  duckdb.table_function_set_function(
    tableFunction,
    reportErrors(duckdb.function_set_error, (info, chunk: DataChunk) =>
      (duckdb.function_get_init_data(info) as ChunkWriter).fillChunk(chunk),
    ),
  );
  return tableFunction;
}
