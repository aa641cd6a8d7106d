// The kinds of project that one file gives away.
import { quote } from 'shell-quote';
import type { Folder, Recipe } from './recipe.ts';

interface Kind {
  setup?: string;
  check: string;
  runners: string[];
}

const go = { check: 'go test ./...', runners: ['go test', 'go generate', 'go run'] };

/** The first kind whose file is there applies. Their tests compile what they need, so none has a build step. */
const kinds: Record<string, Kind> = {
  'Cargo.toml': { check: 'cargo test', runners: ['cargo test', 'cargo nextest', 'cargo run', 'cargo xtask'] },
  'go.mod': go,
  gradlew: { check: './gradlew test', runners: [] },
  mvnw: { check: './mvnw test', runners: [] },
  'pom.xml': { check: 'mvn test', runners: [] },
  'mix.exs': { setup: 'mix deps.get', check: 'mix test', runners: [] },
  'deno.json': { check: 'deno test', runners: ['deno'] },
  'deno.jsonc': { check: 'deno test', runners: ['deno'] },
};

/** Above the modules of a Go workspace, `./...` matches nothing. */
async function goWorkspace(folder: Folder): Promise<Kind | undefined> {
  const used = (await folder.text('go.work')).matchAll(/^\s*(?:use\s+)?(\.\/\S+?)\/?\s*(?:\/\/.*)?$/gm);
  const patterns = [...used].map(([, path]) => `${path}/...`);
  return patterns.length > 0 ? { ...go, check: `go test ${quote(patterns)}` } : undefined;
}

function recipeOf(folder: Folder, { setup, check, runners }: Kind): Recipe {
  return { root: folder.path, setup: setup ? [folder.step(setup)] : [], check: folder.step(check), runners };
}

export async function toolchainRecipe(folder: Folder): Promise<Recipe | undefined> {
  const kind = Object.entries(kinds).find(([file]) => folder.has(file))?.[1] ?? (await goWorkspace(folder));
  return kind && recipeOf(folder, kind);
}

/** For a project that says how it is tested, and not how it is installed. */
export async function bareRecipe(folder: Folder): Promise<Recipe | undefined> {
  if (folder.has('pytest.ini')) return recipeOf(folder, { check: 'python3 -m pytest', runners: [] });
  const makefile = await folder.text(folder.names.find((name) => /^(gnu)?makefile$/i.test(name)) ?? '');
  return /^test\s*:(?!=)/m.test(makefile) ? recipeOf(folder, { check: 'make test', runners: [] }) : undefined;
}
