// What most likely made a set-up or a check fail, told from its output. Most causes are a way in which a task's
// folder and sandbox differ from the user's own.

export interface Failure {
  command: string;
  output: string;
  exitCode: number | null;
  timedOut: boolean;
}

interface Cause {
  /** The first group of the one that matches is what the remedy names. */
  signs: RegExp[];
  remedy(named: string | undefined, hasNetwork: boolean): string;
}

const NO_NETWORK =
  'It needs the network, which is turned off for it. Download what it needs in the set-up, with `commands.network` on in config.json.';
const NETWORK_SIGNS = [
  /\b(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH|DNSResolveFailed)\b/,
  /Could not resolve host|Temporary failure in name resolution|Name or service not known|network is unreachable|dial tcp: lookup /i,
];
const NOT_INSTALLED =
  "A task starts with committed files only, so add the step that installs it to the board's set-up.";

/** The first that matches is taken. Those whose output also shows a later one's signs come first. */
const CAUSES: Cause[] = [
  {
    // A bare 401 is more often a test's own subject.
    signs: [
      /\bcode E40[13]\b|ERR_PNPM_FETCH_40[13]|YN0041|YN0033/,
      /Request failed \\?"40[13] |HTTP status client error \(40[13] |^error: GET \S+ - 40[13]$|HTTP error 40[13] while getting/m,
      /^User for \S+: |authenticated registries require|(?:no token found|token rejected) for `|reading \S+: 40[13] /m,
      /Failed to replace env in config|Environment variable not found \(\w+\) in \S+\.yarnrc/,
    ],
    remedy: () =>
      "A registry wants a login, and Muster keeps tokens from commands. Put the token in a variable of Muster's environment, and name that variable under the board's `setup_env`.",
  },
  {
    signs: [/could not read (?:Username|Password) for '|Permission denied \(publickey|Host key verification failed/],
    remedy: () =>
      "git wants a login, and commands get none of your keys. Fetch over HTTPS with a token, and name its variable under the board's `setup_env`.",
  },
  {
    signs: [/^(?=.*(?:\bEROFS\b|Read-only file system))(?:.*?['"`‘ ](\/[^\s'"`’:]+))?/im],
    remedy: (path) =>
      `It writes to ${path ?? 'a folder'}, which is read-only in the sandbox. Have it write inside the project, or add the folder to \`commands.write_paths\` in config.json.`,
  },
  {
    signs: [
      /error code EBADENGINE|ERR_PNPM_UNSUPPORTED_ENGINE|The engine "\w+" is incompatible|requires at least Node\.js|ERR_UNKNOWN_BUILTIN_MODULE/,
      /compiled against a different Node\.js version|requires go >= |requires rustc \d|requires a different Python|No interpreter found for Python/,
    ],
    remedy: () =>
      "The project needs another version of Node or of its toolchain than the one on Muster's PATH. Start Muster from a shell in which the right one comes first.",
  },
  {
    signs: [
      /`npm ci` (?:command )?can only install|ERR_PNPM_(?:OUTDATED_LOCKFILE|NO_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)|YN0028/,
      /lockfile (?:at \S+ )?needs to be updated|lockfile had changes, but lockfile is frozen|--locked was passed|missing go\.sum entry|updates to go\.mod needed/,
    ],
    remedy: () =>
      "The committed lockfile is missing, or does not match the project's dependencies. Install them in your own checkout, and commit the lockfile.",
  },
  {
    signs: [
      /\bcode EINTEGRITY\b|ERR_PNPM_(?:TARBALL_INTEGRITY|MODIFIED_DEPENDENCY)|\[ERR_SQLITE_ERROR\] (?:file is not|database disk image)|YN0018/,
      /Incorrect integrity when fetching from the cache|\.yarn-metadata\.json|Invalid package config \S+\/node_modules\//,
      /failed to unpack package|^verifying \S+: checksum mismatch/m,
    ],
    remedy: () =>
      "A package is not what its lockfile says, so the board's package cache may be damaged. Empty it with `muster gc --caches`, and try again.",
  },
  {
    signs: [/\bEADDRINUSE\b|address already in use|Port \d+ is (?:already )?in use/i],
    remedy: () =>
      'Its port is in use, by another task or by a program of yours. Stop that, or have it listen on $MUSTER_PORT, which is free.',
  },
  {
    signs: [/^(?=.*(?:ENOENT|No such file|not found|No environment file)).*?(?<![\w.])(\.env(?:\.\w+)*)(?![\w/])/m],
    remedy: (file) =>
      `${file} is missing, since a task starts with committed files only. Name it under the board's \`copy\`.`,
  },
  {
    signs: NETWORK_SIGNS,
    remedy: (_, hasNetwork) =>
      hasNetwork
        ? "A host could not be reached. Check this machine's connection, and that Muster was started with your proxy and registry settings."
        : NO_NETWORK,
  },
  {
    signs: [
      /(?:Cannot find (?:module|package)|Failed to resolve import|ENOENT: [^'"\n]*) ['"](?:[^'"\n]*\/)?(?<!\/(?:var|usr)\/)((?:dist|lib|build|out)\/[^\s'"]*)/,
      /Failed to resolve entry for package "([^"]+)"/,
    ],
    remedy: (output) =>
      `${output} has not been built. A task starts with committed files only, so add the project's build step to the board's set-up.`,
  },
  {
    // A relative path is the work's own mistake.
    signs: [
      /Cannot find (?:module|package) ['"]([^./'"][^'"]*)/,
      /No module named '?([\w.]+)/,
      /(node_modules\/\.bin\/[\w.-]+|\.?venv\/bin\/[\w.-]+): (?:No such file|not found)/,
    ],
    remedy: (name) => `${name} cannot be found. ${NOT_INSTALLED}`,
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

function notFound(program = 'A program'): string {
  return `${program} was not found. If the project provides it, install it in the board's set-up; otherwise put it on the PATH that Muster starts with, and add the folder that it really is in to \`commands.read_paths\` in config.json.`;
}

const WATCHING = /(?:Waiting|Watching) for (?:file )?changes|Watch Usage|press h(?: \+ enter)? to show help/i;

function remedyForTimeout({ command, output }: Failure, hasNetwork: boolean): string {
  // Package managers try again for minutes.
  if (!hasNetwork && NETWORK_SIGNS.some((sign) => sign.test(output))) return NO_NETWORK;
  return WATCHING.test(output) || /--watch(?:All)?(?![\w=-])/.test(command)
    ? 'It is in watch mode, and so never ends. Use the form of the command that runs once.'
    : 'It did not end in time. If it watches files or starts a server, use a form that runs once; if a check is only slow, raise its `timeout_seconds`.';
}

/** One or two sentences, or nothing if the failure looks like the project's own. */
export function likelyRemedy(failure: Failure, hasNetwork: boolean): string | undefined {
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
