#!/usr/bin/env node
import { constants } from 'node:os';
import { CommanderError } from 'commander';
import { ExitCode, formatError, getExitCode } from './errors.ts';
import { createProgram } from './program.ts';
import { progress } from './progress.ts';

/** `process.exit` runs the handler that removes the temporary output file. */
function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      progress.clear();
      process.exit(128 + constants.signals[signal]);
    });
  }
}

function exitWithError(error: unknown): never {
  progress.clear();
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? ExitCode.ok : ExitCode.usage);
  // The reader of the output, such as `head`, has closed the pipe.
  if ((error as NodeJS.ErrnoException).code === 'EPIPE') process.exit(ExitCode.ok);
  process.stderr.write(`lanepack: ${formatError(error)}\n`);
  process.exit(getExitCode(error));
}

createProgram()
  .hook('preAction', () => {
    exitOnSignals();
    process.stdout.on('error', exitWithError);
  })
  .parseAsync()
  .catch(exitWithError);
