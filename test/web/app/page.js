// The entry point of a page, for each bundler and for none. It has no top-level await, which an IIFE cannot have.
import { runProbe } from './probe.js';

globalThis.result = runProbe(location.origin, location.search === '?samples');
