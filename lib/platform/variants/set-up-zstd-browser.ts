import base64 from 'lanepack:zstd-string';
import { decompressOwnZstd } from '#platform';
import { runtime } from '../web/runtime.ts';

runtime.loadZstdModule = () => new WebAssembly.Module(decompressOwnZstd(Uint8Array.fromBase64(base64)));
