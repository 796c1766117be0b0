// V8 frees the hidden class of objects that have no live instance at a major garbage collection, and discards all code
// that was optimized for it. Between two calls that is true of nearly every class here, so a long-running process would
// compile the same functions again and again. To prevent it, this keeps an empty object of the shape of each class.
//
// The bundler begins the constructor of every class that extends no other with `if (shouldSkipConstructor(this)) return`.

type Class = new (...args: unknown[]) => object;

/** Of every PERIOD new objects, the first BURST_LENGTH are examined. A first call makes too few to begin a burst. */
const PERIOD = 16_384;
const BURST_LENGTH = 1024;
let untilBurst = 2048;

/** One real instance of each class in the current burst. It may hold users' data, so it is soon released. */
const samples = new Map<Class, object>();
const emptyObjects = new Map<Class, object>();
let isCreatingEmptyObject = false;

function getRootClass(derived: Class): Class {
  const parent = Object.getPrototypeOf(derived);
  return parent === Function.prototype ? derived : getRootClass(parent);
}

/** It starts from the class's own initial hidden class, and gains the same fields in the same order. */
function createEmptyObject(sampleClass: Class, sample: object): object {
  const rootClass = getRootClass(sampleClass);
  isCreatingEmptyObject = true;
  untilBurst = 0;
  // A constructor may destructure its arguments before its first statement.
  const empty = Reflect.construct(rootClass, new Array(rootClass.length).fill({}), sampleClass) as Record<
    string,
    unknown
  >;
  isCreatingEmptyObject = false;
  // A number has its own representation in a hidden class.
  for (const [key, value] of Object.entries(sample)) empty[key] = typeof value === 'number' ? value : undefined;
  return empty;
}

/** Some objects gain a field after their constructor, and the later hidden class keeps the earlier ones alive. */
function releaseSamples(): void {
  const savedCount = untilBurst;
  for (const [sampleClass, sample] of samples) {
    const empty = emptyObjects.get(sampleClass);
    if (empty && Object.keys(empty).length >= Object.keys(sample).length) continue;
    emptyObjects.set(sampleClass, createEmptyObject(sampleClass, sample));
  }
  samples.clear();
  untilBurst = savedCount;
}

function examineObject(object: object): boolean {
  if (isCreatingEmptyObject) return true;
  if (untilBurst < -BURST_LENGTH) {
    releaseSamples();
    untilBurst = PERIOD - BURST_LENGTH;
  } else if (!samples.has(object.constructor as Class)) {
    if (samples.size === 0) queueMicrotask(releaseSamples);
    samples.set(object.constructor as Class, object);
  }
  return false;
}

export const shouldSkipConstructor = (object: object): boolean => --untilBurst < 0 && examineObject(object);
