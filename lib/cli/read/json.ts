import { decodeChunks, TEXT_CHUNK_BYTES } from '../../interop/text/decode.ts';
import { progress } from '../progress.ts';
import { JsonParser, NdjsonParser, type RowParser } from './json-parsers.ts';
import type { FormatReader } from './types.ts';

/** Half of the maximum length of a string. */
const MAX_ROW_LENGTH = 1 << 28;

/** A larger input that has only one row was probably misread. */
const MAX_SINGLE_ROW_BYTES = 256;

/** An incomplete row is parsed again only when its text has doubled, so long rows take linear time. */
async function* parseRows(chunks: AsyncIterable<string>, parser: RowParser): AsyncGenerator<unknown[]> {
  let text = '';
  let parseThreshold = TEXT_CHUNK_BYTES / 2;
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length < parseThreshold) continue;
    text = text.slice(parser.parse(text, false));
    if (text.length >= MAX_ROW_LENGTH) {
      throw new Error(
        `line ${parser.line}: a row has over ${MAX_ROW_LENGTH} characters; is a quote or bracket left open?`,
      );
    }
    parseThreshold = Math.min(2 * text.length, MAX_ROW_LENGTH);
    yield parser.rows;
    parser.rows.length = 0;
  }
  parser.parse(text, true);
  yield parser.rows;
}

export const readJson: FormatReader = async (input, fileWriter, { from, encoding }) => {
  const parser = from === 'json' ? new JsonParser() : new NdjsonParser();
  await fileWriter.writeValues(parseRows(decodeChunks(input.readTransientChunks(), encoding), parser));
  if (fileWriter.rowCount !== 1 || input.byteLength < MAX_SINGLE_ROW_BYTES) return;
  const advice =
    from === 'json' ? 'rows are the items of a top-level array' : 'if it is an array of rows, add --from json';
  progress.printNote(`all of the input is one row; ${advice}`);
};
