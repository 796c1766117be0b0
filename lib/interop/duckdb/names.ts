// DuckDB's identifiers are not empty, and ignore the case of ASCII letters.

export const foldCase = (name: string): string => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

export const quoteIdentifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** `role` starts the error message. */
export function checkIdentifier(name: string, role: string): void {
  if (name.isWellFormed() && !name.includes('\0')) return;
  throw new TypeError(
    `${role} ${JSON.stringify(name)} has a NUL or a lone surrogate, which a DuckDB identifier cannot hold`,
  );
}

/** As in DuckDB's own readers, an empty name becomes `column0`, and the second of `a` and `A` becomes `A_1`. */
export function toIdentifiers(names: readonly string[]): string[] {
  const reserved = new Set(names.map(foldCase));
  const used = new Set<string>();
  return names.map((name, index) => {
    checkIdentifier(name, 'The field name');
    const base = name || `column${index}`;
    const isTaken = (candidate: string): boolean => (candidate === name ? used : reserved).has(foldCase(candidate));
    let identifier = base;
    for (let suffix = 1; isTaken(identifier); suffix++) identifier = `${base}_${suffix}`;
    reserved.add(foldCase(identifier));
    used.add(foldCase(identifier));
    return identifier;
  });
}
