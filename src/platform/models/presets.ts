// The providers that work with no configuration file.
import { cloudTypes, type ProviderConfig, type ProviderType } from '../../contract/config.ts';

export interface Preset {
  type: ProviderType;
  /** A cloud's follows from its region or resource. */
  base_url?: string;
  /** All of the maker's own hosts, where it has several. */
  hosts?: RegExp;
  keyVariables: string[];
  example: string;
  /** People may have given this name to a server of their own, which keeps it. */
  yields?: true;
}

export const presets = new Map(
  Object.entries<Preset>({
    anthropic: {
      type: 'anthropic',
      base_url: 'https://api.anthropic.com/v1',
      keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
      example: 'claude-sonnet-5-5',
    },
    openai: {
      type: 'openai',
      base_url: 'https://api.openai.com/v1',
      keyVariables: ['OPENAI_API_KEY'],
      example: 'gpt-6.1-sol',
    },
    google: {
      type: 'google',
      base_url: 'https://generativelanguage.googleapis.com/v1beta',
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
      example: 'gemini-3.8-flash',
    },
    azure: {
      type: 'azure',
      hosts: /\.azure\.com$/,
      keyVariables: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY', 'AZURE_OPENAI_AD_TOKEN'],
      example: 'gpt-6.1-sol',
      yields: true,
    },
    bedrock: {
      type: 'bedrock',
      keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
      example: 'global.anthropic.claude-sonnet-5-5',
      yields: true,
    },
    vertex: {
      type: 'vertex',
      hosts: /aiplatform\.(\w+\.rep\.)?googleapis\.com$/,
      keyVariables: ['GOOGLE_VERTEX_API_KEY'],
      example: 'gemini-3.8-flash',
      yields: true,
    },
    deepseek: {
      type: 'openai-compatible',
      base_url: 'https://api.deepseek.com/v1',
      keyVariables: ['DEEPSEEK_API_KEY'],
      example: 'deepseek-flash',
    },
    qwen: {
      type: 'openai-compatible',
      base_url: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
      hosts: /(^|\.)(dashscope(-\w+)?|maas)\.aliyuncs\.com$/,
      keyVariables: ['DASHSCOPE_API_KEY'],
      example: 'qwen3.7-plus',
      yields: true,
    },
    kimi: {
      type: 'openai-compatible',
      base_url: 'https://api.moonshot.ai/v1',
      hosts: /^api\.(moonshot\.(ai|cn)|kimi\.com)$/,
      keyVariables: ['MOONSHOT_API_KEY'],
      example: 'kimi-k3',
      yields: true,
    },
    glm: {
      type: 'openai-compatible',
      base_url: 'https://api.z.ai/api/paas/v4',
      hosts: /^(api\.z\.ai|open\.bigmodel\.cn)$/,
      keyVariables: ['ZAI_API_KEY', 'ZHIPUAI_API_KEY'],
      example: 'glm-5.3',
      yields: true,
    },
    openrouter: {
      type: 'openai-compatible',
      base_url: 'https://openrouter.ai/api/v1',
      keyVariables: ['OPENROUTER_API_KEY'],
      example: 'anthropic/claude-sonnet-5.5',
    },
    ollama: {
      type: 'openai-compatible',
      base_url: 'http://127.0.0.1:11434/v1',
      keyVariables: [],
      example: 'qwen3-coder',
    },
  }),
);

export const isCloud = (type: ProviderType) => cloudTypes.some((cloud) => cloud === type);

const makers = new Map<string, string | undefined>();

function makerAt(url: string): string | undefined {
  if (!makers.has(url) && URL.canParse(url)) {
    const { host } = new URL(url);
    const isIts = ({ hosts, base_url }: Preset) => hosts?.test(host) ?? (base_url && new URL(base_url).host === host);
    makers.set(url, [...presets].find(([, preset]) => isIts(preset))?.[0]);
  }
  return makers.get(url);
}

/** The preset whose habits a provider has, whatever it is called. */
export function makerOf({ name, baseUrl }: { name: string; baseUrl: string }): string | undefined {
  return ['deepseek', 'openrouter'].includes(name) ? name : makerAt(baseUrl);
}

/** The preset that an entry of config.json adds to, unless the entry is another server by the same name. */
export function presetFor(name: string, { type, base_url }: ProviderConfig = {}): Preset | undefined {
  const preset = presets.get(name);
  if (!preset?.yields) return preset;
  if (type && type !== preset.type) return undefined;
  if (!base_url) return preset;
  // With no type, an address that has a path is one for chat completions.
  const isIts = isCloud(preset.type) ? type || new URL(base_url).pathname === '/' : makerAt(base_url) === name;
  return isIts ? preset : undefined;
}
