import { describeFields, type Field, isAlwaysMidnight, mayBeDateOnly, toDateOnly } from '../../interop/text/fields.ts';
import { isRecord } from '../../types/type.ts';
import type { ExportSource } from './types.ts';

/** Reads the whole file, so that a row has the same text in every range. */
async function isDateOnly({ file }: ExportSource, field: Field): Promise<boolean> {
  if (!mayBeDateOnly(field)) return false;
  for await (const batch of file.batches({ fields: isRecord(file.type) ? [field.name] : undefined })) {
    if (!isAlwaysMidnight(batch, field)) return false;
  }
  return true;
}

/** The fields of CSV or JSON output. */
export function describeOutputFields(source: ExportSource): Promise<Field[]> {
  return Array.fromAsync(describeFields(source.emptyColumn, source.csvMetadata?.spellings), async (field) =>
    (await isDateOnly(source, field)) ? toDateOnly(field) : field,
  );
}
