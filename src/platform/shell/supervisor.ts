// The script that lives inside a sandbox and starts its commands. It is bash because that starts in a
// millisecond and is there anyway, and it is written for bash 3.2, which macOS ships.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Env } from '../config/home.ts';

/** Marks every process of a workspace, as `<workspace>/<shell>`. It is inherited even by one that detaches. */
export const TAG_VARIABLE = 'MUSTER_PROCESS_TAG';

const SWEEP = `
tagged() {
  if [ -d /proc/self ]; then grep -laF "${TAG_VARIABLE}=$1" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -axEww -o pid= -o command= | awk -v tag="$1" 'index($0, "${TAG_VARIABLE}" "=" tag) { print $1 }'
  fi 2>/dev/null
}
sweep() {
  for ((i = 0; i < 200; i++)); do
    pids=$(tagged "$1")
    [ -n "$pids" ] || return 0
    kill -KILL $pids 2>/dev/null
  done
  return 1
}`;

/**
 * Reads `start NAME`, `own GROUP`, `stop GROUP` and `signal NAME`; answers `group NAME PID`, `exit NAME CODE` and `signalled`.
 * Its input closes when Muster is done with it or dies, and either way it then ends all that it started.
 * bash reports finished jobs on its standard error, which must not kill it when Muster is no longer there to read.
 */
export const SUPERVISOR = `${SWEEP}
folder=$1 tag=$2 namespace=$3 groups=
trap : PIPE
set -m
while read -r verb name; do
  case $verb in
    start) (
      set -m
      ${TAG_VARIABLE}=$tag "$BASH" -c 'eval "set --; $(<"$1")"' bash "$folder/$name.sh" </dev/null >>"$folder/$name.log" 2>&1 &
      echo "group $name $!"
      wait $!
      echo "exit $name $?"
    ) </dev/null 2>/dev/null & ;;
    signal) [ "$namespace" = true ] && [ $$ = 2 ] && kill "-$name" -1 2>/dev/null; echo signalled ;;
    own) groups="$groups -$name" ;;
    stop) kill -KILL -- "-$name" 2>/dev/null ;;
  esac
done
if [ "$namespace" = true ] && [ $$ = 2 ]; then kill -KILL -1 2>/dev/null; exit 0; fi
[ -z "$groups" ] || kill -KILL -- $groups 2>/dev/null
sweep "$tag"`;

/** Ends whatever a crashed or frozen worker left running in a workspace. */
export async function endLeftoverProcesses(workspaceId: string, env: Env): Promise<void> {
  await promisify(execFile)('bash', ['-c', `${SWEEP}\nsweep "$1"`, 'bash', `${workspaceId}/`], {
    env: { PATH: env.PATH },
    cwd: '/',
  });
}
