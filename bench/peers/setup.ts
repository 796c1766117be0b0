// Installs the Node peers and Playwright, whose types the benchmarks are checked against.
import { linkPlaywrightTypes } from '../harness/chromium.ts';
import { installNodePeers } from './install.ts';

installNodePeers();
linkPlaywrightTypes();
