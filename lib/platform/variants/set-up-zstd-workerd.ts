import zstdModule from 'lanepack:zstd-file';
import { runtime } from '../web/runtime.ts';

runtime.loadZstdModule = () => zstdModule;
