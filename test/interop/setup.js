import { installPythonPeers } from '../../bench/peers/install.ts';

/** The benchmarks pin pyarrow and vortex-data, and the tests share their environment, which is made on first use. */
export default (project) => project.provide('python', installPythonPeers());
