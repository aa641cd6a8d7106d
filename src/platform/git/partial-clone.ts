// A partial clone fetches old files when they are first read. A git directory that borrows its objects must do the same.
import { quote } from 'shell-quote';
import { type Setting, withoutPassword } from './config.ts';
import { FETCH_ALL } from './failure.ts';

const CANNOT_FETCH = `This repository is a partial clone, and what it lacks cannot be fetched from here, where there are no credentials and perhaps no network. Do without that part of the history, or ask the user to run in their checkout: ${FETCH_ALL}`;

const promisor = (name: string, url: string): Setting[] => [
  [`remote.${name}.url`, url],
  [`remote.${name}.pushurl`, '/dev/null'],
  [`remote.${name}.promisor`, 'true'],
  [`remote.${name}.skipFetchAll`, 'true'],
];

/** Remotes that serve only to fetch missing objects. Any other repository gets none. */
export function promisorSettings(config: Map<string, string>): Setting[] {
  const marked = [...config].flatMap(([key, value]) =>
    value === 'false' ? [] : (/^remote\.(.+)\.promisor$/.exec(key)?.[1] ?? []),
  );
  const names = new Set([...marked, config.get('extensions.partialclone')]);
  const urls = [...names].flatMap((name) => (name && config.get(`remote.${name}.url`)) || []);
  if (urls.length === 0) return [];
  return [
    ...urls.flatMap((url, index) => promisor(`partial-clone-${index + 1}`, withoutPassword(url))),
    // git tries each in turn, so the last one is reached only to say why the others failed.
    ...promisor('partial-clone-help', '.'),
    ['remote.partial-clone-help.uploadpack', `${quote(['echo', CANNOT_FETCH])} >&2; false`],
  ];
}
