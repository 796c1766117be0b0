/** Starts the installed Chromium, and a server for its pages. */
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import type { Browser } from 'playwright-core';
import { getCachedDirectory, ROOT, runInstaller } from '../cache.ts';

export type { Browser, BrowserContext, Page } from 'playwright-core';
export { type FileServer, type FileServerOptions, startFileServer } from './file-server.ts';

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Without these, Chromium connects to Google's hosts at every start. */
const OFFLINE_FLAGS = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** WebGPU on the CPU. */
export const SOFTWARE_WEBGPU_FLAGS = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'];

/** Returns the directory of playwright-core, which is installed in the cache on first use. */
function installPlaywright(): string {
  const manifests = join(ROOT, 'bench/harness/playwright');
  const installed = getCachedDirectory('playwright', [readFileSync(join(manifests, 'package-lock.json'))], (cwd) => {
    cpSync(manifests, cwd, { recursive: true });
    runInstaller('npm', ['ci', '--ignore-scripts'], { cwd });
  });
  return join(installed, 'node_modules/playwright-core');
}

/** Links playwright-core into bench/node_modules, where the type checker finds it. */
export function linkPlaywrightTypes(): void {
  const link = join(ROOT, 'bench/node_modules/playwright-core');
  mkdirSync(join(link, '..'), { recursive: true });
  symlinkSync(installPlaywright(), `${link}.${process.pid}`, 'junction');
  renameSync(`${link}.${process.pid}`, link);
}

export function findChromium(): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const candidates = EXECUTABLE_NAMES.flatMap((name) => directories.map((directory) => join(directory, name)));
  return process.env.LANEPACK_CHROMIUM ?? candidates.find(existsSync);
}

export const MISSING_CHROMIUM_MESSAGE = `None of ${EXECUTABLE_NAMES.join(', ')} is on PATH; install one, or set LANEPACK_CHROMIUM to its path`;

/** A headless browser with a new profile. `flags` are added to its command line. */
export function launchChromium(flags: readonly string[] = []): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(MISSING_CHROMIUM_MESSAGE);
  const { chromium }: typeof import('playwright-core') = createRequire(import.meta.url)(installPlaywright());
  return chromium.launch({ executablePath, args: [...OFFLINE_FLAGS, ...flags] });
}
