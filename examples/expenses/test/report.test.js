import assert from 'node:assert/strict';
import { test } from 'node:test';
import { report } from '../src/report.js';

test('categories are totalled, largest first', () => {
  const csv = 'category,amount\nfood,19.99\nhotel,100.00\nfood,0.01\n';
  assert.equal(report(csv), 'hotel: $100.00\nfood: $20.00\nTotal: $120.00');
});
