// The library and the command have the same options under different spellings, so a message that names an option is
// rendered by its receiver.

/** A record is a type for each column. */
export type OptionValue = string | number | boolean | Readonly<Record<string, string>>;

/** Spells an option, which is named as in the library, with or without a value. */
export type FormatOption = (name: string, value?: OptionValue) => string;

export type Message = (formatOption: FormatOption) => string;

/** A cell or a name in quotes, truncated for a message. */
export const quoteExcerpt = (text: string): string =>
  JSON.stringify(text.length > 48 ? `${text.slice(0, 45)}...` : text);

function formatOptionValue(value: OptionValue): string {
  if (typeof value !== 'object') return typeof value === 'string' ? quoteExcerpt(value) : String(value);
  return `{ ${Object.entries(value).map((entry) => entry.map(quoteExcerpt).join(': '))} }`;
}

export const formatLibraryOption: FormatOption = (name, value) =>
  value === undefined ? `{ ${name} }` : `{ ${name}: ${formatOptionValue(value)} }`;

const errorMessages = new WeakMap<Error, Message>();

/** An error whose `message` spells options as the library does. `getErrorMessage` gives the other spellings. */
export function createError<E extends Error>(ErrorClass: new (message: string) => E, message: Message): E {
  const error = new ErrorClass(message(formatLibraryOption));
  errorMessages.set(error, message);
  return error;
}

export const getErrorMessage = (error: Error, formatOption: FormatOption): string =>
  errorMessages.get(error)?.(formatOption) ?? error.message;

/** The value of an option is invalid, whatever the rows are. */
export class InvalidOptionError extends RangeError {}
