import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('models', {
  endedWith: ['it ended with {reason}', '它以 {reason} 结束'],
  streamEnded: ['the stream ended before the reply was complete', '回复尚未完整，数据流就结束了'],
  namelessCall: ['it has a call that names no tool', '其中有一个调用没有指明工具'],
  endedWithoutCall: ['it ended with {reason}, and the server sent no call', '它以 {reason} 结束，服务器却没有发来调用'],
  chooseDefault: [
    'A key for {name} is set, so choose a default model in Provider settings, or add --model {name}/{example}.',
    '已设置 {name} 的密钥，请在“模型服务设置”中选择默认模型，或加上 --model {name}/{example}。',
  ],
  connectOne: [
    'Connect one in Provider settings, or set a key such as ANTHROPIC_API_KEY and run a plan with --model provider/id.',
    '请在“模型服务设置”中连接一个，或设置 ANTHROPIC_API_KEY 之类的密钥，再用 --model provider/id 运行计划。',
  ],
  eventNotJson: ['an event is not JSON: {line}', '有一个事件不是 JSON：{line}'],
  plainName: [
    '{variable} must be a plain name, of letters, digits and hyphens.',
    '{variable} 必须是由字母、数字和连字符组成的名称。',
  ],
  badAwsVariable: [
    'An AWS_ variable holds a space or a character that no key has. Copy it again.',
    '某个 AWS_ 变量含有空格或密钥不会有的字符。请重新复制。',
  ],
  badGoogleFile: [
    '{source} {what}. Name a service account\'s JSON key, or run "gcloud auth application-default login".',
    '{source} {what}。请指定服务账号的 JSON 密钥，或运行 "gcloud auth application-default login"。',
  ],
  cannotBeRead: ['cannot be read ({code})', '无法读取（{code}）'],
  noGoogleCredentials: ['holds no Google credentials that Muster can use', '中没有 Muster 可用的 Google 凭据'],
  awsAlsoWorks: [
    'AWS_ACCESS_KEY_ID with AWS_SECRET_ACCESS_KEY will also do.',
    '也可以使用 AWS_ACCESS_KEY_ID 加 AWS_SECRET_ACCESS_KEY。',
  ],
  googleAlsoWorks: [
    'A credentials file, named there or in GOOGLE_APPLICATION_CREDENTIALS, will also do.',
    '也可以使用凭据文件，在那里或 GOOGLE_APPLICATION_CREDENTIALS 中指定。',
  ],
  renewCredentials: [
    'Renew the credentials in {source}, or enter a key in Provider settings.',
    '请更新 {source} 中的凭据，或在“模型服务设置”中输入密钥。',
  ],
  enterKeyOrSet: [
    'Enter a valid key in Provider settings, or set {keyVariable} to one and start Muster again.',
    '请在“模型服务设置”中输入有效的密钥，或把它设到 {keyVariable} 后重启 Muster。',
  ],
  enterKeyOrName: [
    'Enter a valid key in Provider settings, or name its variable as "api_key_env" in config.json.',
    '请在“模型服务设置”中输入有效的密钥，或在 config.json 的 "api_key_env" 中写出它的变量名。',
  ],
  keyRefused: ['"{name}" did not accept the key ({detail}). {remedy}', '“{name}”不接受这个密钥（{detail}）。{remedy}'],
  rateLimited: ['"{name}" is rate-limited or overloaded ({detail}).', '“{name}”正在限流或已过载（{detail}）。'],
  contextOverflow: [
    'The conversation does not fit {name} ({detail}). Set the model\'s real "context" in config.json.',
    '对话超出了 {name} 的容量（{detail}）。请在 config.json 中设置该模型真实的 "context"。',
  ],
  noSuchModel: [
    "{name} is not available at {baseUrl} ({detail}). Check the model's id, the address and the key's access.",
    '{baseUrl} 上没有可用的 {name}（{detail}）。请检查模型 id、地址和密钥的权限。',
  ],
  unreachable: [
    'Cannot reach "{name}" at {baseUrl} ({detail}). Check the address, the network and that the server runs.',
    '无法连接位于 {baseUrl} 的“{name}”（{detail}）。请检查地址和网络，并确认服务器正在运行。',
  ],
  stalled: [
    'The reply from {name} stalled: {detail} (stall_timeout_seconds).',
    '{name} 的回复停滞了：{detail}（stall_timeout_seconds）。',
  ],
  replyFailed: ['The reply from {name} failed ({detail}).', '{name} 的回复失败（{detail}）。'],
  badReply: ['The reply from {name} cannot be used ({detail}).', '{name} 的回复无法使用（{detail}）。'],
  declined: [
    '{name} declined to answer ({detail}). Reword the task, or choose another model.',
    '{name} 拒绝回答（{detail}）。请改写任务，或换一个模型。',
  ],
  refused: ['{name} refused the request ({detail}).', '{name} 拒绝了请求（{detail}）。'],
  noStream: [
    '{baseUrl} answered with {type}, not a model\'s stream. Check the provider\'s "base_url".',
    '{baseUrl} 返回的是 {type}，而不是模型的数据流。请检查模型服务的 "base_url"。',
  ],
  somethingElse: ['something else', '别的内容'],
  redirects: [
    '{baseUrl} redirects to {location}. Set the provider\'s "base_url" to where it really is.',
    '{baseUrl} 重定向到了 {location}。请把模型服务的 "base_url" 设为实际地址。',
  ],
  noBalance: [
    'The balance at "{name}" is used up, or its spending limit is reached ({detail}). Add credit or raise the limit there, or choose another model.',
    '“{name}”的余额已用完，或已达到消费上限（{detail}）。请在那里充值或提高上限，或换一个模型。',
  ],
  noQuota: [
    'The key has no quota for {name} ({detail}). Change its plan, or choose another model.',
    '这个密钥没有 {name} 的配额（{detail}）。请更改它的套餐，或换一个模型。',
  ],
  overRateLimit: [
    'One request is more than the key\'s whole rate limit for {name} ({detail}). Raise the limit there, or lower the model\'s "context" and "max_output" in config.json.',
    '单个请求就超过了该密钥对 {name} 的全部速率限额（{detail}）。请在那里提高限额，或在 config.json 中调低该模型的 "context" 和 "max_output"。',
  ],
  replyTooLong: [
    '{name} allows no reply that long ({detail}). Set its "max_output" in config.json.',
    '{name} 不允许这么长的回复（{detail}）。请在 config.json 中设置它的 "max_output"。',
  ],
  cannotTalk: [
    'Cannot talk to {baseUrl} ({detail}). Check http or https in the address, and the proxy. NODE_EXTRA_CA_CERTS names a certificate to trust.',
    '无法与 {baseUrl} 通信（{detail}）。请检查地址是 http 还是 https，并检查代理。可以用 NODE_EXTRA_CA_CERTS 指定要信任的证书。',
  ],
  notListed: [
    '{provider} does not list the model "{id}". Choose another, or test it in Provider settings if it is served all the same.',
    '{provider} 的模型列表中没有 "{id}"。请另选一个；如果它其实可用，请在“模型服务设置”中测试它。',
  ],
  hasNoList: ['"{name}" has no list of models. Give {what} to test.', '“{name}”没有模型列表。请给出{what}来测试。'],
  gaveNoList: [
    '{baseUrl}/models gave no list of models (HTTP {status}). Check the address, which often ends in /v1, and the type.',
    '{baseUrl}/models 没有返回模型列表（HTTP {status}）。请检查类型和地址，地址通常以 /v1 结尾。',
  ],
  noAnswer: [
    '{baseUrl} did not answer in {seconds} s. Check the address and the network.',
    '{baseUrl} 在 {seconds} 秒内没有响应。请检查地址和网络。',
  ],
  noModel: ['No model is chosen. {advice}', '尚未选择模型。{advice}'],
  noProject: [
    '{source} names no project. Set the provider\'s "project", or GOOGLE_CLOUD_PROJECT.',
    '{source} 没有指明项目。请设置模型服务的 "project"，或 GOOGLE_CLOUD_PROJECT。',
  ],
  badKey: [
    '{keyVariable} holds a line break or a character that no key has. Copy the key again.',
    '{keyVariable} 含有换行或密钥不会有的字符。请重新复制密钥。',
  ],
  setVariable: ['set {keyVariable} in the environment that starts Muster', '在启动 Muster 的环境中设置 {keyVariable}'],
  nameVariable: [
    'name its variable as "api_key_env" in config.json',
    '在 config.json 的 "api_key_env" 中写出它的变量名',
  ],
  addressChanged: [
    'The key of "{name}" was saved for {origin}, and its address has changed. Enter the key again in Provider settings.',
    '“{name}”的密钥是为 {origin} 保存的，而它的地址已经变了。请在“模型服务设置”中重新输入密钥。',
  ],
  noKey: [
    'The provider "{name}" has no key. Enter one in Provider settings, or {otherwise}. {advice}',
    '模型服务“{name}”没有密钥。请在“模型服务设置”中输入，或{otherwise}。{advice}',
  ],
  noProvider: [
    'There is no provider "{name}". {suggestion} Others can be added in Provider settings or config.json.',
    '没有模型服务“{name}”。{suggestion}可以在“模型服务设置”或 config.json 中添加其他服务。',
  ],
  orAzureEndpoint: [', or AZURE_OPENAI_ENDPOINT', '，或 AZURE_OPENAI_ENDPOINT'],
  noAddress: [
    'The provider "{name}" has no valid address. Set its "base_url"{variable}.',
    '模型服务“{name}”没有有效的地址。请设置它的 "base_url"{variable}。',
  ],
  nothingCame: ['nothing came for {seconds} s', '{seconds} 秒内没有收到任何内容'],
  onlyPings: ['only pings came for {seconds} s', '{seconds} 秒内只收到心跳'],
  noGoogleToken: ['no token could be had from Google: {cause}', '无法从 Google 取得令牌：{cause}'],
  vertexNeedsCredentials: [
    'Vertex serves {id} to no API key. Remove the key, and give the provider a "credentials_file".',
    'Vertex 不向 API 密钥提供 {id}。请删除密钥，并给模型服务设置 "credentials_file"。',
  ],
  replyTooLarge: ['it is longer than 256 MB', '它超过了 256 MB'],
  deploymentName: ["a deployment's name", '部署名称'],
  modelId: ["a model's id", '一个模型 id '],
});
