import { readFileSync } from 'node:fs';
import { report } from './report.js';

console.log(report(readFileSync(process.argv[2], 'utf8')));
