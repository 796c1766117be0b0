import type { DuckDBConnection } from '@duckdb/node-api';
import { expectTypeOf } from 'vitest';
import { fromCsv } from '../../lib/csv.ts';
import { registerTable } from '../../lib/duckdb.ts';
import { t } from '../../lib/index.ts';

declare const connection: DuckDBConnection;

const typed = await fromCsv('a.csv', { type: t.struct({ id: t.u32, note: t.nullable(t.string) }) });
expectTypeOf(typed.get(0)).toEqualTypeOf<{ id: number; note: string | null }>();

const inferred = await fromCsv({ text: '' }, { type: [t.string, { id: 'u32' }] });
expectTypeOf(inferred.field('id').get(0)).toBeUnknown();

await registerTable(connection, 'typed', typed);
// @ts-expect-error
await registerTable(connection.instance, 'inferred', inferred);
