import { resolve } from 'node:path';

// Bundles the command, which halves the time that it takes to start. Only the packages that everyday commands load are inlined.
const INLINED =
  /^(zod|kysely|hono|@hono\/node-server|yaml|diff|commander|croner|smol-toml|ini|shell-quote|tinyglobby|fdir|picomatch|get-port|fastest-levenshtein|strip-json-comments|@ai-sdk\/provider|eventsource-parser|string-width|strip-ansi|ansi-regex|get-east-asian-width)(\/|$)/;

const MAIN = 'src/interfaces/cli/main.ts';

// A start loads some of these layers, in this order. Each is one file, since every further file costs Node a millisecond.
const LAYERS = {
  program: [MAIN],
  client: ['src/interfaces/cli/connection.ts', 'src/interfaces/cli/format.ts'],
  app: ['src/app.ts', 'src/interfaces/http/api.ts'],
};
const layers = new Map();

/** The first layer that imports the module, however indirectly. Null for one that is loaded only when it is needed. */
function layerOf(module, graph) {
  function add(id, layer) {
    if (layers.has(id)) return;
    layers.set(id, layer);
    for (const imported of graph.getModuleInfo(id)?.importedIds ?? []) add(imported, layer);
  }
  for (const [layer, roots] of Object.entries(LAYERS)) for (const root of roots) add(resolve(root), layer);
  // main.ts awaits the command, so it keeps a file of its own, from which no command imports.
  return module === resolve(MAIN) ? null : (layers.get(module) ?? null);
}

export default {
  // scripts/write-reference.js reads the program without running it.
  input: [MAIN, 'src/interfaces/cli/program.ts'],
  platform: 'node',
  // The same library as ES modules, of which only what is used is kept.
  resolve: { alias: { yaml: resolve('node_modules/yaml/browser/index.js') } },
  preserveEntrySignatures: 'allow-extension',
  external: (id) => !/^[./]/.test(id) && !INLINED.test(id),
  output: {
    dir: 'dist/cli',
    cleanDir: true,
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: layerOf, debugName: 'layers' }] },
    comments: { legal: true, annotation: false, jsdoc: false },
    // One Chinese character would make V8 hold a whole file in two bytes a character. Names and lines stay, for stack traces.
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
  },
};
