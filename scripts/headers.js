import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The environment for node-gyp. With the running Node's own headers it downloads none, so builds work offline. */
export function withLocalHeaders(env = process.env) {
  const prefix = dirname(dirname(realpathSync(process.execPath)));
  const hasHeaders = existsSync(join(prefix, 'include/node/node_api.h'));
  return { ...(hasHeaders && { npm_config_nodedir: prefix }), JOBS: 'max', ...env };
}
