// Vercel's bundlers give a compiled module only for a specifier with this query.
import wasmModule from 'lanepack:wasm-file?module';
import { runtime } from '../web/runtime.ts';

runtime.wasmModule = wasmModule;
runtime.isEdge = true;
