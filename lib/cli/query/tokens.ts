import { quoteExcerpt } from '../../interop/text/messages.ts';
import { UsageError } from '../errors.ts';

export interface Token {
  readonly text: string;
  readonly kind: 'quoted' | 'symbol' | 'word';
}

/** A quote inside quotes is doubled, as in SQL and CSV. The last group matches a quote that is never closed. */
const TOKEN = /('(?:[^']|'')*'|"(?:[^"]|"")*")|([<>=!]=?|[(),])|([^\s<>=!(),'"]+)|(\S)/g;

/** The tokens of the value of one option. */
export class TokenReader {
  private readonly tokens: Token[];
  private index = 0;
  private readonly subject: string;

  constructor(flag: string, text: string) {
    this.subject = `${flag} ${quoteExcerpt(text)}`;
    this.tokens = Array.from(text.matchAll(TOKEN), ([, quoted, symbol, word]): Token => {
      if (quoted) return { kind: 'quoted', text: quoted.slice(1, -1).replaceAll(quoted[0].repeat(2), quoted[0]) };
      if (symbol || word) return { kind: symbol ? 'symbol' : 'word', text: symbol ?? word };
      throw this.createError('a quote is never closed');
    });
  }

  peek(distance = 0): Token | undefined {
    return this.tokens[this.index + distance];
  }

  /** Consumes the next token if it is one of `texts`, unquoted and in any letter case, and returns that one. */
  accept<Text extends string>(...texts: readonly Text[]): Text | undefined {
    const token = this.peek();
    const match = token?.kind !== 'quoted' && texts.find((text) => text.toLowerCase() === token?.text.toLowerCase());
    if (match) this.index++;
    return match || undefined;
  }

  expect<Text extends string>(...texts: readonly Text[]): Text {
    const match = this.accept(...texts);
    if (match) return match;
    throw this.createUnexpectedError(texts.length > 1 ? `one of ${texts.join(' ')}` : texts[0]);
  }

  /** A word or quoted text. */
  readText(description: string): Token {
    const token = this.peek();
    if (!token || token.kind === 'symbol') throw this.createUnexpectedError(description);
    this.index++;
    return token;
  }

  readList<T>(readItem: () => T): T[] {
    const items = [readItem()];
    while (this.accept(',')) items.push(readItem());
    return items;
  }

  createError(problem: string): UsageError {
    return new UsageError(`${this.subject}: ${problem}`);
  }

  createUnexpectedError(expected: string): UsageError {
    const token = this.peek();
    return this.createError(`found ${token ? quoteExcerpt(token.text) : 'the end'}, expected ${expected}`);
  }
}

/** Parses each value of a repeatable option as a list with commas. */
export function parseLists<T>(flag: string, texts: readonly string[], readItem: (tokens: TokenReader) => T): T[] {
  return texts.flatMap((text) => {
    const tokens = new TokenReader(flag, text);
    const items = tokens.readList(() => readItem(tokens));
    if (tokens.peek()) throw tokens.createUnexpectedError('a comma; put a name or a value with spaces in quotes');
    return items;
  });
}
