import { useMutation } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { Agent, WorkspaceFile, WorkspaceFileContent, WorkspaceFileName } from '../../src/contract/agent.ts';
import { MusterError } from '../../src/contract/errors.ts';
import { api } from '../data/api.ts';
import { reread, useApi } from '../data/queries.ts';
import { Section } from '../settings/section.tsx';
import { Button } from '../ui/button.tsx';
import { Form, TextArea } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { Notice, Problem } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { useKept } from '../ui/store.ts';
import { Ago } from '../ui/time.tsx';
import { Conflict } from './conflict.tsx';
import { draftKey } from './draft.ts';

const purposes: Record<WorkspaceFileName, string> = {
  'AGENTS.md': t('How it should work', '工作方式'),
  'SOUL.md': t('Its character and tone', '性格与语气'),
  'USER.md': t('What it knows about you', '它对你的了解'),
};

/** `version` is the file's at the first edit. */
interface FileDraft {
  content: string;
  version: number;
}

export function useFileDrafts(agent: Agent) {
  const [drafts, setDrafts] = useKept<Record<string, FileDraft>>(`${draftKey(agent)}.files`, {});
  function set(name: string, draft: FileDraft | undefined): void {
    const { [name]: _, ...others } = drafts;
    setDrafts(draft ? { ...others, [name]: draft } : others);
  }
  return { drafts, set, discard: () => setDrafts({}) };
}

interface Props {
  id: string;
  file: WorkspaceFile;
  files: ReturnType<typeof useFileDrafts>;
}

const rereadFiles = () => Promise.all([reread('listWorkspace'), reread('readWorkspaceFile'), reread('agentContext')]);

function Editor({ id, file: { name, path, exists, error }, files }: Props) {
  const stored = useApi('readWorkspaceFile', { id, name }, { enabled: exists, changesUnseen: true });
  const draft = files.drafts[name];
  const save = useMutation({
    mutationFn: (body: FileDraft) => api.call('writeWorkspaceFile', { id, name, body }).finally(rereadFiles),
    onSuccess: ({ version }, sent) =>
      files.set(name, draft && draft.content !== sent.content ? { ...draft, version } : undefined),
  });
  // What the file has come to hold is no draft, as after a save whose answer was lost.
  useEffect(() => {
    if (!draft || draft.content !== stored.data?.content || save.isPending) return;
    save.reset();
    files.set(name, undefined);
  });
  const shown = draft ?? stored.data;
  if (!shown) return <Pending of={stored} />;
  const theirs =
    save.error instanceof MusterError ? (save.error.details.current as WorkspaceFileContent | undefined) : undefined;
  const discard = () => {
    save.reset();
    files.set(name, undefined);
  };
  return (
    <Form className="stack tight" onSubmit={() => draft && save.mutate(draft)} busy={save.isPending}>
      {error && (
        <Notice tone="warning" title={t(`${path} is read-only`, `${path} 为只读`)}>
          {error}
        </Notice>
      )}
      <TextArea
        code
        rows={6}
        aria-label={name}
        readOnly={!!error}
        value={shown.content}
        onChange={(content) => files.set(name, { content, version: shown.version })}
      />
      {draft && theirs ? (
        <Conflict
          differences={[{ label: name, theirs: theirs.content, mine: draft.content }]}
          onKeepTheirs={discard}
          onKeepMine={() => save.mutate({ ...draft, version: theirs.version })}
        />
      ) : (
        <Problem error={draft && save.error} />
      )}
      {draft && (
        <div className="row end">
          <Button tone="quiet" onClick={discard}>
            {t('Discard', '放弃')}
          </Button>
          <Button tone="primary" type="submit" busy={save.isPending}>
            {t(`Save ${name}`, `保存 ${name}`)}
          </Button>
        </div>
      )}
    </Form>
  );
}

function FileRow(props: Props) {
  const { id, file, files } = props;
  const { name, path, exists, modified_at } = file;
  const isDirty = name in files.drafts;
  const [isOpen, setOpen] = useState(isDirty);
  const create = useMutation({
    mutationFn: () => api.call('createWorkspaceFile', { id, name }).finally(rereadFiles),
    onSuccess: () => setOpen(true),
  });
  function toggle(): void {
    setOpen(!isOpen);
    reread('listWorkspace');
  }
  return (
    <li className="stack tight" aria-label={name}>
      <div className="row">
        <div className="grow">
          <p className="row wrap">
            <strong>{name}</strong>
            <span className="muted">{purposes[name]}</span>
            {!exists && (
              <span className="tag" data-tone="warning">
                {t('Missing', '缺失')}
              </span>
            )}
            {file.error && <span className="tag">{t('Read-only', '只读')}</span>}
            {isDirty && (
              <span className="tag" data-tone="warning">
                {t('Unsaved', '未保存')}
              </span>
            )}
          </p>
          <p className="hint">
            <code>{path}</code>{' '}
            {modified_at && (
              <>
                · {t('changed', '修改于')} <Ago time={modified_at} />
              </>
            )}
          </p>
        </div>
        {exists ? (
          <Button aria-expanded={isOpen} onClick={toggle}>
            {isOpen ? t('Close', '收起') : t('Open', '打开')}
          </Button>
        ) : (
          <Button busy={create.isPending} onClick={() => create.mutate()}>
            {t('Create', '创建')}
          </Button>
        )}
      </div>
      <Problem error={create.error} />
      {(exists ? isOpen : isDirty) && <Editor {...props} />}
    </li>
  );
}

export function WorkspaceFiles({ id, files }: Omit<Props, 'file'>) {
  const listing = useApi('listWorkspace', { id }, { changesUnseen: true });
  return (
    <Section
      title={t('Workspace files', '工作区文件')}
      about={t(
        'Each is saved on its own. The agent’s chats can change them too.',
        '每个文件单独保存。智能体在对话中也可以修改它们。',
      )}
    >
      {listing.data ? (
        <ul className="panel file-list">
          {listing.data.items.map((file) => (
            <FileRow key={file.name} id={id} file={file} files={files} />
          ))}
        </ul>
      ) : (
        <Pending of={listing} />
      )}
    </Section>
  );
}
