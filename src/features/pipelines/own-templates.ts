// Saving, renaming and deleting the templates of the home and of a project.

import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  unlinkSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { MusterError, problemOf, wordsOf } from '../../contract/errors.ts';
import { addUnique } from '../../contract/graph.ts';
import { languages } from '../../contract/language.ts';
import { findNamed, foldedName, type Skill } from '../../contract/skill.ts';
import type { Text } from '../../contract/text.ts';
import { slug } from '../../engine/workspaces/branch.ts';
import { readText } from '../../platform/config/document.ts';
import type { Home } from '../../platform/config/home.ts';
import { REPOSITORY_FOLDERS, type Skills } from '../skills/skills.ts';
import { say } from './phrases.ts';
import { parseTemplate, withName } from './template-file.ts';
import { brokenNamed, noSuchTemplate } from './templates.ts';

/** `folder` is the project's. With a `source`, a namesake from elsewhere is not meant. */
interface Which {
  name: string;
  folder: string | undefined;
  source?: Skill['source'];
}

const nameTaken = (message: Text, details = {}) =>
  new MusterError('already_exists', message, { fields: { name: message }, ...details });

function changing(path: string, change: () => void): string {
  try {
    change();
    return path;
  } catch (error) {
    throw new MusterError('not_writable', say.cannotWrite({ path, cause: wordsOf(error) }));
  }
}

/** A file that would not be listed afterwards is not written. */
function refuseIfBroken(name: string, content: string): void {
  const cause = problemOf(() => parseTemplate({ path: name, content }));
  if (cause) throw new MusterError('invalid_input', say.wouldBeBroken({ cause }));
}

const entriesIn = (place: string) => (existsSync(place) ? readdirSync(place) : []);

/** A skill, or a name that is spelt a little differently, may have the folder already. */
const freeFolder = (place: string, name: string) =>
  join(place, addUnique(new Set(entriesIn(place).map(foldedName)), slug(name)));

export class OwnTemplates {
  constructor(
    private readonly skills: Skills,
    private readonly home: Home,
  ) {}

  #all(folder: string | undefined): Skill[] {
    return this.skills.files(folder, { withBundled: true }).found.filter(({ isTemplate }) => isTemplate);
  }

  /** A file that cannot be read answers to its folder's name, so it would stand in the way of a template with that. */
  #holderOf(name: string, folder: string | undefined): Skill | undefined {
    const { path } = brokenNamed(this.skills.files(folder).broken, name) ?? {};
    if (path) throw nameTaken(say.brokenNamesake({ path }));
    return findNamed(this.#all(folder), name);
  }

  /** `entry` is its folder among the skills, which may be a link to the one that holds the file. */
  #find({ name, folder, source }: Which): { path: string; entry: string } {
    const all = this.#all(folder).filter((each) => each.source === (source ?? each.source));
    const found = findNamed(all, name);
    if (!found) throw noSuchTemplate(name, all);
    const places = folder && found.source === 'repository' ? REPOSITORY_FOLDERS.map((each) => join(folder, each)) : [];
    const entry = [...places, this.home.skills]
      .flatMap((place) => entriesIn(place).map((each) => join(place, each)))
      .find((each) => existsSync(each) && realpathSync(each) === dirname(found.path));
    if (!entry) throw new MusterError('not_writable', say.isBundled({ name: found.name }));
    return { path: found.path, entry };
  }

  /** Returns the file's path. */
  save({ name, folder, source }: Which & { folder: string }, content: string, mayReplace: boolean): string {
    refuseIfBroken(name, content);
    const other = this.#holderOf(name, folder);
    if (other?.source === 'repository' && source === 'home') throw nameTaken(say.wouldBeHidden({ name }));
    const replaced = other?.source === source ? other?.path : undefined;
    if (other && !mayReplace)
      throw nameTaken(replaced ? say.wouldReplace({ name, path: replaced }) : say.wouldHide({ name }), {
        can_replace: true,
      });
    const place = source === 'home' ? this.home.skills : join(folder, REPOSITORY_FOLDERS[0]);
    const path = replaced ?? join(freeFolder(place, name), 'SKILL.md');
    return changing(path, () => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileAtomic.sync(path, content);
    });
  }

  /** Returns the file's new path. */
  rename(which: Which, name: string): string {
    const { path, entry } = this.#find(which);
    const other = this.#holderOf(name, which.folder);
    if (other && other.path !== path) throw nameTaken(say.nameTaken({ name }));
    const content = withName(readText(path), name);
    refuseIfBroken(path, content);
    const moved = basename(entry) === slug(name) ? entry : freeFolder(dirname(entry), name);
    changing(path, () => {
      writeFileAtomic.sync(path, content);
      renameSync(entry, moved);
    });
    return join(realpathSync(moved), basename(path));
  }

  /** What else its folder holds may be a person's only copy, and what a link leads to is shared, so both stay. */
  delete(which: Which): void {
    const { path, entry } = this.#find(which);
    changing(path, () => {
      if (lstatSync(entry).isSymbolicLink()) return unlinkSync(entry);
      for (const file of [basename(path), ...languages.map((language) => `${language}.json`)])
        rmSync(join(entry, file), { force: true });
      if (entriesIn(entry).length === 0) rmdirSync(entry);
    });
  }
}
