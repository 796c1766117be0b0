export { type DuckDbConnection, registerTable } from './interop/duckdb/register-table.ts';
