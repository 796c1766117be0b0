// Replaces node/package.ts in dist/server, which a user's bundle may take away from the installed package.
import { findInstalledPackage } from '../loader/find-package.ts';

function findOptionalPackage(): string | undefined {
  try {
    return findInstalledPackage();
  } catch {
    return undefined;
  }
}

export const packageRoot = findOptionalPackage();
