// workerd compiles WebAssembly only from an imported file.
import wasmModule from 'lanepack:wasm-file';
import { runtime } from '../web/runtime.ts';

runtime.wasmModule = wasmModule;
runtime.isEdge = true;
