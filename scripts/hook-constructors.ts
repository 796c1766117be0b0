// See lib/platform/loader/hidden-classes.ts.
import { build } from 'esbuild';
import { sharedOptions } from './bundle-options.ts';

const CONSTRUCTOR_HOOK = 'if (shouldSkipConstructor(this)) return;';

/** The patterns match the way in which esbuild prints a class. */
function insertHookCalls(code: string): string {
  return code.replaceAll(/^(var \w+ = class (?:\w+ )?\{\n)(.*?^\};)/gms, (_, header, body) => {
    if (!/^ {2}constructor\(/m.test(body)) return `${header}constructor() { ${CONSTRUCTOR_HOOK} }\n${body}`;
    // Parameters are evaluated before the hook, from empty objects, so nothing in them may throw.
    const [signature] = /^ {2}constructor\((?:[\w\s,:{}=-]|\(\) => \w+\(\w*\))*\) \{$/m.exec(body) ?? [];
    if (!signature || /: \{/.test(signature))
      throw new Error(`A constructor parameter of "${header.trim()}" has a computed default or a nested pattern`);
    return header + body.replace(signature, `$& ${CONSTRUCTOR_HOOK}`);
  });
}

/** Adds the hook, and a call of it to each root class of `code`, which must not be minified. */
export async function hookConstructors(code: string): Promise<string> {
  const { outputFiles } = await build({
    ...sharedOptions,
    entryPoints: ['lib/platform/loader/hidden-classes.ts'],
    format: 'iife',
    globalName: 'hooks',
  });
  return `const { shouldSkipConstructor } = (() => { ${outputFiles[0].text} return hooks; })();\n${insertHookCalls(code)}`;
}
