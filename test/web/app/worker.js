import { runProbe } from './probe.js';

runProbe(location.origin, false).then(postMessage, (error) => postMessage(error.stack));
