export const languages = ['en', 'zh-CN'] as const;
export type Language = (typeof languages)[number];

/** For a language tag or a locale, such as zh-Hans or zh_CN.UTF-8. */
export const languageOf = (tag: string | null | undefined): Language =>
  /^zh/i.test(tag?.trim() ?? '') ? 'zh-CN' : 'en';

/** The locale's, by the variables in the order that POSIX gives them. */
export const languageOfEnv = (env: Record<string, string | undefined>) =>
  languageOf(env.MUSTER_LANG || env.LC_ALL || env.LC_MESSAGES || env.LANG);
