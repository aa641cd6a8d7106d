// tinyglobby, loaded at its first use, which most commands never come to.

import type { GlobOptions } from 'tinyglobby';

export const glob = async (patterns: string | string[], options: GlobOptions) =>
  (await import('tinyglobby')).glob(patterns, options);

export const isPattern = async (text: string) => (await import('tinyglobby')).isDynamicPattern(text);
