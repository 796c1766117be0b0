import { equal } from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { isa } from 'lanepack';

equal(process.arch, 'arm64');
equal(isa(), 'neon');

// Without binfmt_misc the host cannot start an arm64 program, so a test's child processes go through qemu too.
process.execPath = fileURLToPath(new URL('node', import.meta.url));
