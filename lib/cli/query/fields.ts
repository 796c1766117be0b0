import { projectPath } from '../../column/fields.ts';
import { isRecord, type Type } from '../../types/type.ts';
import type { Token, TokenReader } from './tokens.ts';

export interface FieldReference {
  readonly path: readonly string[];
  readonly type: Type;
}

const hasField = (type: Type, name: string): boolean => isRecord(type) && Object.hasOwn(type.fields, name);

/** Dots separate nested names, unless the text is quoted or is itself the name of a field. */
function resolveField(tokens: TokenReader, rowType: Type, { text, kind }: Token): FieldReference {
  const path = kind === 'quoted' || hasField(rowType, text) ? [text] : text.split('.');
  try {
    return { path, type: projectPath(rowType, path).type };
  } catch (error) {
    throw tokens.createError((error as Error).message);
  }
}

export const readField = (tokens: TokenReader, rowType: Type): FieldReference =>
  resolveField(tokens, rowType, tokens.readText('the name of a field'));

/** `FIELD` or `FIELD:SUFFIX`. */
export function readFieldWithSuffix(tokens: TokenReader, rowType: Type): FieldReference & { suffix?: string } {
  const token = tokens.readText('the name of a field');
  const index = token.kind === 'quoted' || hasField(rowType, token.text) ? -1 : token.text.lastIndexOf(':');
  if (index >= 0) {
    const name = { ...token, text: token.text.slice(0, index) };
    return { ...resolveField(tokens, rowType, name), suffix: token.text.slice(index + 1) };
  }
  const suffix = tokens.peek()?.text.startsWith(':') ? tokens.readText('a suffix').text.slice(1) : undefined;
  return { ...resolveField(tokens, rowType, token), suffix };
}
