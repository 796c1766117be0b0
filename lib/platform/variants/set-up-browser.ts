import { runtime } from '../web/runtime.ts';
import { loadWasmModule } from './embedded-module.ts';

runtime.wasmModule = loadWasmModule();
