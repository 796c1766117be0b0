// The pool's workers run this from dist/. It is not one of the package's exports.
import { serveRequests } from '#platform';
import { runTask } from './async/tasks.ts';

serveRequests(runTask);
