// Where Azure, Bedrock and Vertex are, and the credentials that stand in for a key. No metadata server is asked.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ProviderConfig, type ProviderType } from '../../contract/config.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import { type Env, expandHome, userHome } from '../config/home.ts';
import { say } from './phrases.ts';

const LARGEST_FILE_BYTES = 100_000;

const projects = { project_id: z.string().optional(), quota_project_id: z.string().optional() };
const GoogleLogin = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('service_account'),
    client_email: z.string(),
    private_key: z.string(),
    private_key_id: z.string().optional(),
    ...projects,
  }),
  z.object({
    type: z.literal('authorized_user'),
    client_id: z.string(),
    client_secret: z.string(),
    refresh_token: z.string(),
    ...projects,
  }),
]);
export type GoogleLogin = z.output<typeof GoogleLogin>;

export interface Credentials {
  /** The variable or the file that they are from. */
  source: string;
  aws?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  google?: GoogleLogin;
}

export interface Place {
  address?: string;
  region?: string;
  project?: string;
}

const firstOf = (env: Env, ...variables: string[]) => variables.map((name) => env[name]?.trim()).find(Boolean);

/** These names become part of an address, so what a variable holds is checked as the setting is. */
function nameIn(env: Env, ...variables: string[]): string | undefined {
  const variable = variables.find((name) => firstOf(env, name));
  const value = variable && firstOf(env, variable);
  if (ProviderConfig.shape[variable?.includes('PROJECT') ? 'project' : 'region'].safeParse(value).success) return value;
  throw new MusterError('needs_setup', say.plainName({ variable }));
}

function vertexHost(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return region.includes('-') ? `${region}-aiplatform.googleapis.com` : `aiplatform.${region}.rep.googleapis.com`;
}

export function placeOf(type: ProviderType, configured: ProviderConfig, env: Env): Place {
  switch (type) {
    case 'azure': {
      const resource = nameIn(env, 'AZURE_RESOURCE_NAME');
      return { address: firstOf(env, 'AZURE_OPENAI_ENDPOINT') ?? (resource && `https://${resource}.openai.azure.com`) };
    }
    case 'bedrock': {
      const named = /bedrock-runtime(?:-fips)?\.([a-z\d-]+)\./.exec(configured.base_url ?? '')?.[1];
      const region = configured.region ?? named ?? nameIn(env, 'AWS_REGION', 'AWS_DEFAULT_REGION') ?? 'us-east-1';
      const address =
        firstOf(env, 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME') ?? `https://bedrock-runtime.${region}.amazonaws.com`;
      return { address, region };
    }
    case 'vertex': {
      const region =
        configured.region ??
        nameIn(env, 'GOOGLE_CLOUD_LOCATION', 'GOOGLE_VERTEX_LOCATION', 'CLOUD_ML_REGION') ??
        'global';
      const project =
        configured.project ??
        nameIn(env, 'GOOGLE_CLOUD_PROJECT', 'GOOGLE_VERTEX_PROJECT', 'ANTHROPIC_VERTEX_PROJECT_ID');
      return { address: `https://${vertexHost(region)}/v1`, region, project };
    }
    default:
      return {};
  }
}

function awsCredentials(env: Env): Credentials | undefined {
  const [accessKeyId, secretAccessKey] = [firstOf(env, 'AWS_ACCESS_KEY_ID'), firstOf(env, 'AWS_SECRET_ACCESS_KEY')];
  if (!accessKeyId || !secretAccessKey) return undefined;
  const aws = { accessKeyId, secretAccessKey, sessionToken: firstOf(env, 'AWS_SESSION_TOKEN') };
  if (/[^\x21-\x7e]/.test(Object.values(aws).join(''))) throw new MusterError('needs_setup', say.badAwsVariable);
  return { source: 'AWS_ACCESS_KEY_ID', aws };
}

function googleCredentials(configured: ProviderConfig, env: Env): Credentials | undefined {
  const named = configured.credentials_file ?? firstOf(env, 'GOOGLE_APPLICATION_CREDENTIALS');
  const gcloud = env.CLOUDSDK_CONFIG || join(userHome(env), '.config/gcloud');
  const source = expandHome(named ?? join(gcloud, 'application_default_credentials.json'), env);
  if (!named && !existsSync(source)) return undefined;
  try {
    const file = statSync(source);
    if (!file.isFile() || file.size > LARGEST_FILE_BYTES) throw new RangeError();
    return { source, google: GoogleLogin.parse(JSON.parse(new TextDecoder().decode(readFileSync(source)))) };
  } catch (error) {
    // A parser's message would quote the file, and so the secret.
    const { code } = error as NodeJS.ErrnoException;
    throw new MusterError(
      'needs_setup',
      say.badGoogleFile({ source, what: code ? say.cannotBeRead({ code }) : say.noGoogleCredentials }),
    );
  }
}

export function credentialsOf(type: ProviderType, configured: ProviderConfig, env: Env): Credentials | undefined {
  if (type === 'bedrock') return awsCredentials(env);
  return type === 'vertex' ? googleCredentials(configured, env) : undefined;
}

/** What a person can give in place of a key. */
export const credentialsAdvice: Partial<Record<ProviderType, Text>> = {
  bedrock: say.awsAlsoWorks,
  vertex: say.googleAlsoWorks,
};
