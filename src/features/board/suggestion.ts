// Guesses how a project is installed and tested, from the files at its top.
import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { BoardSuggestion } from '../../contract/board.ts';
import { readDocument } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { findCheckout } from '../../platform/git/git.ts';

interface Recipe {
  setup?: string;
  check?: string;
}

const PackageFile = z.object({
  scripts: z.object({ test: z.string().optional() }).optional(),
  dependencies: z.unknown().optional(),
  devDependencies: z.unknown().optional(),
});

const nodeRecipes: Record<string, Recipe> = {
  'pnpm-lock.yaml': { setup: 'pnpm install --frozen-lockfile', check: 'pnpm test' },
  'yarn.lock': { setup: 'yarn install --frozen-lockfile', check: 'yarn test' },
  'bun.lock': { setup: 'bun install --frozen-lockfile', check: 'bun run test' },
  'bun.lockb': { setup: 'bun install --frozen-lockfile', check: 'bun run test' },
  'package-lock.json': { setup: 'npm ci', check: 'npm test' },
};

const inVirtualEnvironment = (packages: string): Recipe => ({
  setup: `python3 -m venv .venv && .venv/bin/pip install ${packages} pytest`,
  check: '.venv/bin/python -m pytest',
});

/** The first whose file is there applies. */
const otherRecipes: Record<string, Recipe> = {
  'Cargo.toml': { check: 'cargo test' },
  'go.mod': { check: 'go test ./...' },
  'uv.lock': { setup: 'uv sync', check: 'uv run pytest' },
  'poetry.lock': { setup: 'poetry install', check: 'poetry run pytest' },
  'requirements.txt': inVirtualEnvironment('-r requirements.txt'),
  'pyproject.toml': inVirtualEnvironment('-e .'),
  'pytest.ini': { check: 'python3 -m pytest' },
  gradlew: { check: './gradlew test' },
  mvnw: { check: './mvnw test' },
  'pom.xml': { check: 'mvn test' },
  'mix.exs': { setup: 'mix deps.get', check: 'mix test' },
  'deno.json': { check: 'deno test' },
};

const firstPresent = (recipes: Record<string, Recipe>, names: string[]) =>
  Object.entries(recipes).find(([file]) => names.includes(file))?.[1];

function nodeRecipe(folder: string, names: string[]): Recipe | undefined {
  try {
    const { scripts, dependencies, devDependencies } = readDocument(join(folder, 'package.json'), PackageFile);
    const { setup, check } = firstPresent(nodeRecipes, names) ?? {
      setup: dependencies || devDependencies ? 'npm install' : undefined,
      check: 'npm test',
    };
    // `npm init` writes a test script that only fails.
    return { setup, check: scripts?.test && !scripts.test.includes('no test specified') ? check : undefined };
  } catch {
    return undefined;
  }
}

async function makeRecipe(folder: string, names: string[]): Promise<Recipe | undefined> {
  const file = names.find((name) => /^(gnu)?makefile$/i.test(name));
  const text = file ? new TextDecoder().decode(await readFile(join(folder, file)).catch(() => undefined)) : '';
  return /^test\s*:(?!=)/m.test(text) ? { check: 'make test' } : undefined;
}

/** Nothing, for a folder that is in no repository. */
export async function suggestBoard(folder: string, env: Env): Promise<BoardSuggestion | null> {
  const repo = (await findCheckout(folder, env).catch(() => undefined))?.root;
  if (!repo) return null;
  const names = await readdir(repo);
  const recipes = [nodeRecipe(repo, names), firstPresent(otherRecipes, names), await makeRecipe(repo, names)];
  const { setup = null, check } = recipes.find((recipe) => recipe?.check) ?? recipes[0] ?? {};
  return { name: basename(repo) || repo, repo, setup, checks: check ? [check] : [], subfolder: null, ci_file: null };
}
