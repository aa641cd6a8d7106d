import { MusterError } from '../../contract/errors.ts';
import { sentences, type Text } from '../../contract/text.ts';
import { say } from './phrases.ts';

/** The machine cannot run commands as it should. `fact` is for `muster doctor` itself, to which the message points. */
export class MachineFault extends MusterError {
  constructor(readonly fact: Text) {
    super('needs_setup', sentences(fact, say.runDoctor));
  }
}
