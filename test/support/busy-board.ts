import { boardInBrowser } from './browser.ts';
import { TestClock } from './clock.ts';
import { bash, call, ending, finish, say, write } from './model.ts';

const HOUR = 3_600_000;
const spending = (prompt_tokens: number) => ending({ usage: { prompt_tokens, completion_tokens: 900 } });

/** Creeps on, so that what happens in turn has times in that order. */
class CreepingClock extends TestClock {
  #readings = 0;
  override now() {
    return super.now() + this.#readings++;
  }
}

export async function busyBoard() {
  const clock = new CreepingClock(Date.now() - 9 * HOUR);
  const files = {
    'src/invoice.js': 'export function total(lines) {\n  return lines.reduce((sum, line) => sum + line.price, 0);\n}\n',
  };
  const opened = await boardInBrowser({
    clock,
    slots: 2,
    files,
    config: { stall_timeout_seconds: 1e6, heartbeat_timeout_seconds: 1e6 },
  });
  const { world, muster } = opened;
  await muster.call('changeBoard', { id: muster.board.id, body: { name: 'Billing' } });
  const start = async (title: string, fields: object, state: object) => {
    await muster.add(title, fields);
    await muster.command('start', title);
    return muster.until(title, state);
  };

  await muster.add('Usage-based pricing?', { status: 'triage' });
  clock.advance(9 * HOUR);
  world.model.on('Add tax to invoice totals', [
    [
      say('I will look at how totals are worked out first.'),
      call('read', { path: 'src/invoice.js' }),
      spending(24_000),
    ],
    [
      write('src/tax.js', 'export const rates = { DE: 0.19, FR: 0.2 };\n'),
      finish('Added the tax rates.'),
      spending(26_000),
    ],
    [
      say('The check is right: `total` does not use the rates yet.'),
      call('edit', {
        path: 'src/invoice.js',
        old_text: 'sum + line.price, 0',
        new_text: 'sum + line.price * (1 + rates[line.country]), 0',
      }),
      bash('sed -i "1i import { rates } from \'./tax.js\';\\n" src/invoice.js && git status --short'),
      spending(29_000),
    ],
    finish('Totals now include tax.\n\n- Rates are in `src/tax.js`, by country.\n- **Not done:** reverse charge.', {
      metadata: { countries: ['DE', 'FR'], rounding: 'per line' },
    }),
  ]);
  const description =
    'Invoices must show totals **with tax**, by the country of each line.\n\n1. Keep the rates in one file.\n2. Do not change the public API.';
  const tax = await start(
    'Add tax to invoice totals',
    { description, checks: ['grep -c rates src/invoice.js'], priority: 'high' },
    { status: 'completed' },
  );
  await muster.command('comment', tax.key, { text: 'Reverse charge can wait for the next release.' });
  await muster.change(tax.key, { metadata: { rounding: 'per invoice', reviewed: true } });
  await start('List the supported currencies', { run: 'echo EUR USD > currencies.txt' }, { status: 'completed' });
  await start('Drop the old export', { run: 'true' }, { status: 'completed' });
  await muster.command('archive', 'Drop the old export');

  const migrate = await start(
    'Migrate the customers table',
    { run: 'echo "column vat_id already exists" >&2; exit 1', max_attempts: 1 },
    { status: 'failed' },
  );
  for (const attempts of [2, 3]) {
    await muster.command('retry', migrate.key);
    await muster.until(migrate.key, { status: 'failed', attempts });
  }
  await start('Backfill VAT numbers', { after: [migrate.id] }, { status: 'blocked' });
  world.model.on('Send invoices by e-mail', [
    [call('block', { reason: 'I need an SMTP account for the tests. Which one should I use?' }), spending(41_000)],
  ]);
  await start('Send invoices by e-mail', {}, { waiting: { reason: 'human' } });

  world.model.on('Render invoices as PDF', [
    [
      say('The totals are in place, so only the layout is missing.'),
      write('src/pdf.js', 'export function render(invoice) {}\n'),
      spending(52_000),
    ],
    (request) =>
      request.send({ content: 'Next I will lay out the table of lines, with the tax of each in its own column' }),
  ]);
  const pdf = await start(
    'Render invoices as PDF',
    { after: [tax.id], priority: 'urgent' },
    { activity: { action: 'thinking' }, spent: { tokens: 52_900 } },
  );
  await world.model.asked('Render invoices as PDF', 2);
  world.model.on('重试失败的付款', [[bash('echo "3 passed"; sleep 600', { timeout_seconds: 3600 }), spending(18_000)]]);
  const payments = await start('重试失败的付款', {}, { activity: { action: 'bash' } });
  await start('Document the billing API', { priority: 'low' }, { status: 'ready' });
  const page = await start('Build the invoice page', { after: [pdf.id, payments.id] }, { status: 'blocked' });
  await muster.add('Announce invoices to customers', { after: [page.id] });
  await muster.add('Export invoices as CSV', { priority: 'high' });
  return opened;
}
