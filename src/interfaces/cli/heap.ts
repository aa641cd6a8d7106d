/**
 * On a large machine V8 lets the heap grow to four times what is in use. Call this once all is loaded: after any flag
 * has changed, Node compiles its own modules anew.
 */
export const limitHeapGrowth = () =>
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=50');
