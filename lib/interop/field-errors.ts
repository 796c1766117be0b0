import { LanepackError } from '../types/errors.ts';

const FIELD_SUFFIX = ', in field ';

export const joinPath = (parentPath: string, name: string): string => (parentPath ? `${parentPath}.${name}` : name);

/** Adds `path` to the message of a LanepackError, unless a nested field has added its own. Returns `error`. */
export function addFieldPath(error: unknown, path: string): unknown {
  if (path && error instanceof LanepackError && !error.message.includes(FIELD_SUFFIX)) {
    error.message += FIELD_SUFFIX + JSON.stringify(path);
  }
  return error;
}
