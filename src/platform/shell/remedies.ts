// What most likely made a set-up or a check fail, told from its output. Most causes are a way in which a task's
// folder and sandbox differ from the user's own.
import type { Text } from '../../contract/text.ts';
import { say } from './phrases.ts';

export interface Failure {
  command: string;
  output: string;
  exitCode: number | null;
  timedOut: boolean;
}

interface Cause {
  /** The remedy names the first group of the pattern that matches. */
  signs: RegExp[];
  remedy(named: string | undefined, hasNetwork: boolean): Text;
}

const NO_NETWORK = say.noNetwork;
const NETWORK_SIGNS = [
  /\b(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH|DNSResolveFailed)\b/,
  /Could not resolve host|Temporary failure in name resolution|Name or service not known|network is unreachable|dial tcp: lookup /i,
];
const NOT_INSTALLED = say.notInstalled;

/** The first cause that matches is taken. One whose output also shows another's signs comes before it. */
const CAUSES: Cause[] = [
  {
    // A bare 401 is more often a test's own subject.
    signs: [
      /\bcode E40[13]\b|ERR_PNPM_FETCH_40[13]|YN0041|YN0033/,
      /Request failed \\?"40[13] |HTTP status client error \(40[13] |^error: GET \S+ - 40[13]$|HTTP error 40[13] while getting/m,
      /^User for \S+: |authenticated registries require|(?:no token found|token rejected) for `|reading \S+: 40[13] /m,
      /Failed to replace env in config|Environment variable not found \(\w+\) in \S+\.yarnrc/,
    ],
    remedy: () => say.registryLogin,
  },
  {
    signs: [/could not read (?:Username|Password) for '|Permission denied \(publickey|Host key verification failed/],
    remedy: () => say.gitLogin,
  },
  {
    signs: [/^(?=.*(?:\bEROFS\b|Read-only file system))(?:.*?['"`‘ ](\/[^\s'"`’:]+))?/im],
    remedy: (path) => say.readOnly({ path: path ?? say.aFolder }),
  },
  {
    signs: [
      /error code EBADENGINE|ERR_PNPM_UNSUPPORTED_ENGINE|The engine "\w+" is incompatible|requires at least Node\.js|ERR_UNKNOWN_BUILTIN_MODULE/,
      /compiled against a different Node\.js version|requires go >= |requires rustc \d|requires a different Python|No interpreter found for Python/,
    ],
    remedy: () => say.otherVersion,
  },
  {
    signs: [
      /`npm ci` (?:command )?can only install|ERR_PNPM_(?:OUTDATED_LOCKFILE|NO_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)|YN0028/,
      /lockfile (?:at \S+ )?needs to be updated|lockfile had changes, but lockfile is frozen|--locked was passed|missing go\.sum entry|updates to go\.mod needed/,
    ],
    remedy: () => say.staleLockfile,
  },
  {
    signs: [
      /\bcode EINTEGRITY\b|ERR_PNPM_(?:TARBALL_INTEGRITY|MODIFIED_DEPENDENCY)|\[ERR_SQLITE_ERROR\] (?:file is not|database disk image)|YN0018/,
      /Incorrect integrity when fetching from the cache|\.yarn-metadata\.json|Invalid package config \S+\/node_modules\//,
      /failed to unpack package|^verifying \S+: checksum mismatch/m,
    ],
    remedy: () => say.damagedCache,
  },
  {
    signs: [/\bEADDRINUSE\b|address already in use|Port \d+ is (?:already )?in use/i],
    remedy: () => say.portInUse,
  },
  {
    signs: [/^(?=.*(?:ENOENT|No such file|not found|No environment file)).*?(?<![\w.])(\.env(?:\.\w+)*)(?![\w/])/m],
    remedy: (file) => say.fileMissing({ file }),
  },
  {
    signs: NETWORK_SIGNS,
    remedy: (_, hasNetwork) => (hasNetwork ? say.hostUnreachable : NO_NETWORK),
  },
  {
    signs: [
      /(?:Cannot find (?:module|package)|Failed to resolve import|ENOENT: [^'"\n]*) ['"](?:[^'"\n]*\/)?(?<!\/(?:var|usr)\/)((?:dist|lib|build|out)\/[^\s'"]*)/,
      /Failed to resolve entry for package "([^"]+)"/,
    ],
    remedy: (output) => say.notBuilt({ output }),
  },
  {
    // A relative path is the work's own mistake.
    signs: [
      /Cannot find (?:module|package) ['"]([^./'"][^'"]*)/,
      /No module named '?([\w.]+)/,
      /(node_modules\/\.bin\/[\w.-]+|\.?venv\/bin\/[\w.-]+): (?:No such file|not found)/,
    ],
    remedy: (name) => say.moduleMissing({ name, remedy: NOT_INSTALLED }),
  },
  {
    signs: [
      /([^\s:]+): command not found$/m,
      /^\S*sh: \d+: (\S+): not found$/m,
      /^(?:\S*env|make(?:\[\d+\])?): [‘']?([^\s:’']+)[’']?: No such file or directory$/m,
      /command not found: (\S+)/,
      /^error: no such (?:sub)?command: (`[^`]+`)/m,
    ],
    remedy: (program) => notFound(program),
  },
];

function notFound(program: Text | string = say.aProgram): Text {
  return say.programMissing({ program });
}

const WATCHING = /(?:Waiting|Watching) for (?:file )?changes|Watch Usage|press h(?: \+ enter)? to show help/i;

function remedyForTimeout({ command, output }: Failure, hasNetwork: boolean): Text {
  // Package managers try again for minutes.
  if (!hasNetwork && NETWORK_SIGNS.some((sign) => sign.test(output))) return NO_NETWORK;
  return WATCHING.test(output) || /--watch(?:All)?(?![\w=-])/.test(command) ? say.watchMode : say.didNotEnd;
}

/** One or two sentences, or nothing if the failure looks like the project's own. */
export function likelyRemedy(failure: Failure, hasNetwork: boolean): Text | undefined {
  if (failure.timedOut) return remedyForTimeout(failure, hasNetwork);
  if (failure.exitCode === 0) return undefined;
  // A minified file in a stack trace would keep the patterns busy.
  const output = failure.output.replaceAll(/^(.{500}).+/gm, '$1');
  for (const { signs, remedy } of CAUSES) {
    const found = signs.map((sign) => sign.exec(output)).find(Boolean);
    if (found) return remedy(found[1], hasNetwork);
  }
  return failure.exitCode === 127 ? notFound() : undefined;
}
