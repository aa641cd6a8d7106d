import { ModelName, parseInput } from '../../contract/input.ts';
import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { t } from './language.ts';

/** `doctor --model`. The process that owns the home sends the requests, since its keys are the ones that tasks use. */
export function tryModel(chosen: string | true, env: Env) {
  return withClient(env, async (client) => {
    const status = chosen === true ? await client.call('status', {}) : undefined;
    // One that its provider does not list may be served all the same.
    if (status?.model_problem && (!status.default_model || status.config_problem))
      return { status: 'problem' as const, message: status.model_problem };
    const whole = parseInput(ModelName, status?.default_model ?? chosen);
    const [name = '', ...rest] = whole.split('/');
    const id = rest.join('/');
    const facts = () => client.call('describeModel', { name, query: { id } });
    // Only this tells a mistyped provider from a new one that lacks an address.
    await facts();
    const { problem } = await client.call('testProvider', { name, body: { model: id } });
    if (problem) return { status: 'problem' as const, message: problem.message };
    const { has_price, context } = await facts();
    const message = t(
      `${whole} called a tool and took its result. It has ${context} tokens of context.`,
      `${whole} 调用了工具并接收了结果。它的上下文为 ${context} 个 token。`,
    );
    return has_price
      ? { status: 'ok' as const, message }
      : {
          status: 'warning' as const,
          message: t(
            `${message} Its price is unknown: set "price" in config.json to see costs.`,
            `${message}它的价格未知：在 config.json 中设置 "price" 才能看到费用。`,
          ),
        };
  });
}
