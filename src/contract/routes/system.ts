import { z } from 'zod';
import { CleanupReport, ClearedCaches } from '../cleanup.ts';
import { fields } from '../input.ts';
import {
  Connection,
  ConnectionTest,
  DispatcherState,
  ModelFacts,
  Provider,
  ProviderChanges,
  Settings,
  SettingsChanges,
} from '../settings.ts';
import { Flag, Nothing, pageOf, Raw, type Route } from './route.ts';

export const systemRoutes = {
  status: { method: 'GET', path: '/api/status', summary: 'The state of the dispatcher', result: DispatcherState },
  openApi: { method: 'GET', path: '/api/openapi.json', summary: 'This API', result: z.looseObject({}) },
  events: {
    method: 'GET',
    path: '/api/events',
    summary: 'Every event from now on, or from after the id in the Last-Event-ID header',
    query: fields({ drafts: Flag.describe('Also send replies and command output as they grow, as "draft" events.') }),
    result: Raw,
    produces: 'text/event-stream',
  },

  collectGarbage: {
    method: 'POST',
    path: '/api/gc',
    summary: 'Remove expired events, run records and workspace folders now',
    body: fields({
      dry_run: z.boolean().default(false).describe('Only say what would go.'),
      caches: z.boolean().default(false).describe("Also empty every board's package cache."),
    }),
    result: CleanupReport,
  },
  clearCache: {
    method: 'POST',
    path: '/api/boards/:id/clear-cache',
    summary: "Empty a board's package cache. Commands that are running keep the old one",
    body: Nothing,
    result: ClearedCaches,
  },
  getSettings: { method: 'GET', path: '/api/settings', summary: 'Get the settings', result: Settings },
  changeSettings: {
    method: 'PATCH',
    path: '/api/settings',
    summary: 'Change settings in config.json. Null restores a default',
    body: SettingsChanges,
    result: Settings,
  },

  listProviders: { method: 'GET', path: '/api/providers', summary: 'List the providers', result: pageOf(Provider) },
  saveProvider: {
    method: 'PATCH',
    path: '/api/providers/:name',
    summary: 'Add a provider, or change how it is reached and what its models cost. Null removes a value',
    body: ProviderChanges,
    result: Provider,
  },
  removeProvider: {
    method: 'DELETE',
    path: '/api/providers/:name',
    summary: "Remove a provider's settings and its saved key",
    result: z.object({}),
  },
  testProvider: {
    method: 'POST',
    path: '/api/providers/:name/test',
    summary: "List a provider's models, with these changes applied but not saved",
    body: Connection.extend({
      model: z.string().trim().min(1).optional().describe('Also have this model call a tool, and send it the result.'),
    }),
    result: ConnectionTest,
  },
  describeModel: {
    method: 'GET',
    path: '/api/providers/:name/model',
    summary: 'What is known of one model, from the settings and the built-in lists',
    query: fields({ id: z.string().min(1) }),
    result: ModelFacts,
  },
  resumeProvider: {
    method: 'POST',
    path: '/api/providers/:name/resume',
    summary: "End a provider's pause now",
    body: Nothing,
    result: z.object({ was_paused: z.boolean() }),
  },
} as const satisfies Record<string, Route>;
