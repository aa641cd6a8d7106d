// Finds what failed in a command's output, whichever test runner wrote it.

const SHOWN_WHOLE_LINES = 80;
const [LINES_AFTER_A_FAILURE, LAST_LINES] = [20, 15];
const [MOST_LINES, LONGEST_LINE, MOST_CHARACTERS] = [150, 500, 10_000];
const [MOST_NAMES, MOST_COMPLAINTS] = [200, 5];
const GAP = '[…]';

/** Each names one failing test, or one error of a compiler, in its first group. */
const NAMED_FAILURES = [
  /^\s*not ok \d+ (?:- )?(?!.*# TODO)(.+)/,
  /^\s*[✖✗✕×✘●] (?!failing tests:|Console$|\d+ problems? )(.+)/,
  /^\s*(?:--- )?(?:FAIL:?|FAILED|ERROR:)\s+(?!\()(.+?)(?: - .*)?$/,
  /^test (\S+) \.\.\. FAILED/,
  /^\s{2,}\d+\) (.+?):?$/,
  /^(\S+)[(:]\d+[,:]\d+\)?:? (?:- )?error/,
];
const COMPLAINT = /\b(\w*Error|error|ERR|FAIL(ED|URE)?|fail(ed|ing|ure)s?|panic(ked)?|Traceback|fatal)\b/;
/** A passing test, the frame that TAP puts around any test, or a call inside Node. */
const NOISE =
  /^\s*(ok\s|[✓✔√] |PASS\b|--- PASS|=== (RUN|PAUSE|CONT)|test \S+ \.\.\. ok$|# Subtest: |---$|\.\.\.$|duration_ms: |type: '(test|suite)'$|1\.\.\d+$|▶ )|\sPASSED\b|^\s*(at )?(\S+ ){0,3}\(?node:[\w/]+:\d+:\d+\)?$|^\s*(failureType|code): '(testCodeFailure|subtestsFailed|ERR_TEST_FAILURE)'$/;

/** Times, and the folder that a copy happened to have, differ between two runs of the same failure. */
export const comparable = (text: string) =>
  text
    .replaceAll(/\(?\b\d+(\.\d+)? ?(ms|s|seconds)\b\)?/g, '')
    .replaceAll(/\/[^\s'"]*\/workspaces\/[^/\s]+\/(copy\/)?work\//g, '')
    .trim();

export interface FailureReport {
  /** The output without its passing tests, or, if that is still long, the failures and the end. */
  excerpt: string;
  /** Of the failing tests, as far as the runner's format is known. */
  names: string[];
}

const nameIn = (line: string) => NAMED_FAILURES.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);

function excerptOf(lines: string[]): string[] {
  if (lines.length <= SHOWN_WHOLE_LINES) return lines;
  const startsAFailure = lines.some(nameIn) ? nameIn : (line: string) => COMPLAINT.test(line);
  const kept: string[] = [];
  let left = 0;
  for (const [index, line] of lines.slice(0, -LAST_LINES).entries()) {
    // A linter names the file on the line above its errors.
    if (startsAFailure(line) || nameIn(lines[index + 1] ?? '')) left = LINES_AFTER_A_FAILURE;
    if (left-- > 0 && kept.length < MOST_LINES) kept.push(line);
    else if (kept.at(-1) !== GAP) kept.push(GAP);
  }
  return [...kept, ...lines.slice(-LAST_LINES)];
}

export function reportFailure(output: string): FailureReport {
  const lines = output
    .split(/\r?\n/)
    .map((line) => line.slice(0, LONGEST_LINE).trimEnd())
    .filter((line, index, all) => !NOISE.test(line) && (line || all[index - 1]));
  const names = new Set(lines.flatMap((line) => nameIn(line) ?? []).map(comparable));
  return {
    excerpt: excerptOf(lines).join('\n').trim().slice(0, MOST_CHARACTERS).toWellFormed(),
    names: [...names].slice(0, MOST_NAMES),
  };
}

/** For output that names no test: the complaints that the earlier output did not have. */
export function newComplaints(excerpt: string, earlier: string): string[] {
  const gist = (line: string) => comparable(line).replaceAll(/\b[\da-f]{7,}\b|\d+/g, '');
  const known = new Set(earlier.split('\n').map(gist));
  const added = excerpt.split('\n').filter((line) => COMPLAINT.test(line) && !known.has(gist(line)));
  return [...new Set(added.map(comparable))].slice(0, MOST_COMPLAINTS);
}
