// Loaded before Muster. It kills the process as soon as a transaction that holds a boundary's event has committed.
const { appendFileSync, readFileSync } = require('node:fs');
const Sqlite = require('libsql');

const BOUNDARIES = process.env.DIE_AFTER.split(',');
const { prepare } = Sqlite.prototype;
const SEEN = `${process.env.MUSTER_HOME}/boundaries`;
let hasBoundary = false;

/** A command that was cut off goes through its phases again, and would never get past them. */
function isNew([, kind, ...rest]) {
  const line = JSON.stringify([kind, ...rest]);
  const isRepeat =
    /^(PHASE|WORKSPACE)/.test(kind) && readFileSync(SEEN, { encoding: 'utf8', flag: 'a+' }).includes(line);
  appendFileSync(SEEN, line);
  return !isRepeat;
}

Sqlite.prototype.prepare = function (text) {
  const statement = prepare.call(this, text);
  const { run } = statement;
  statement.run = (values) => {
    const result = run.call(statement, values);
    if (text.startsWith('insert into "events"') && BOUNDARIES.includes(values[1]) && isNew(values)) hasBoundary = true;
    if (text === 'commit' && hasBoundary) process.kill(process.pid, 'SIGKILL');
    return result;
  };
  return statement;
};
