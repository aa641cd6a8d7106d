import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatCents, toCents } from '../src/money.js';

test('amounts become whole cents', () => {
  assert.equal(toCents('19.99'), 1999);
  assert.equal(toCents('-35.00'), -3500);
});

test('cents are shown as dollars', () => {
  assert.equal(formatCents(124000), '$1,240.00');
});
