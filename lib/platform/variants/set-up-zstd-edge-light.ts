import zstdModule from 'lanepack:zstd-file?module';
import { runtime } from '../web/runtime.ts';

runtime.loadZstdModule = () => zstdModule;
