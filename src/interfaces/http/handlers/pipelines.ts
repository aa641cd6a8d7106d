import { join } from 'node:path';
import type { App } from '../../../app.ts';
import type { QueryOf } from '../../../contract/api.ts';
import { invalidInput } from '../../../contract/input.ts';
import type { pipelineRoutes } from '../../../contract/routes/pipelines.ts';
import { planOfCards, saveTemplate } from '../../../features/pipelines/export.ts';
import { REPOSITORY_FOLDERS } from '../../../features/skills/skills.ts';
import { yamlOf } from '../../../platform/config/document.ts';
import { findCheckout } from '../../../platform/git/git.ts';
import type { Handlers } from './handler.ts';
import { onlyPage } from './handler.ts';
export function pipelineHandlers({
  engine,
  worker,
  boards,
  agents,
  skills,
  templates,
  proposals,
}: App): Handlers<typeof pipelineRoutes> {
  const { db, env, home } = engine;

  async function folderOf({ board, folder }: QueryOf<'listSkills'>): Promise<string | undefined> {
    if (board) return (await boards.get(board)).folder;
    const given = folder && (await boards.existingFolder(folder));
    return given && ((await findCheckout(given, env))?.root ?? given);
  }

  return {
    async listSkills({ query }) {
      const folder = await folderOf(query);
      return { ...onlyPage(skills.list(folder)), broken: skills.files(folder).broken, home_folder: home.skills };
    },
    listTemplates: async ({ query }) => ({ ...templates.list(await folderOf(query), query.file), next_cursor: null }),
    previewPipeline: async ({ query, body }) => templates.preview(body.template, body, await folderOf(query)),
    async exportPlan({ id, body: { tasks, name } }) {
      const exported = await planOfCards(db, await boards.get(id), tasks, agents.defaultId);
      const plan = { name, ...exported.plan };
      return { ...exported, plan, yaml: yamlOf(plan) };
    },
    async saveTemplate({ id, body: { tasks, name, description, place } }) {
      const board = await boards.get(id);
      if (place === 'repository' && (board.hasOwnFolder || !engine.hosts.isHere(board.host)))
        throw invalidInput([
          { path: ['place'], message: 'This board has no repository on this server. Save it in the home.' },
        ]);
      const { plan, warnings } = await planOfCards(db, board, tasks, agents.defaultId);
      const folder = place === 'home' ? home.skills : join(board.folder, REPOSITORY_FOLDERS[0]);
      return { name, path: await saveTemplate(plan, folder, name, description), warnings };
    },
    async propose({ id, body }) {
      const hasOwnLane = !!worker && !worker.servesAllLanes;
      const proposalId = await db.transact((tx) => proposals.request(tx, id, body, hasOwnLane));
      worker?.serveLane(proposalId);
      return proposals.get(db, proposalId);
    },
    listProposals: async ({ id }) => onlyPage(await proposals.list(db, (await boards.get(id)).id)),
    getProposal: ({ id }) => proposals.get(db, id),
    async dismissProposal({ id }) {
      await db.transact((tx) => proposals.dismiss(tx, id));
      return {};
    },
  };
}
