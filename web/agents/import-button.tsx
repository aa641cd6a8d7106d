import { useMutation } from '@tanstack/react-query';
import { Check, Upload } from 'lucide-react';
import { useRef } from 'react';
import { Link } from 'wouter';
import type { Agent } from '../../src/contract/agent.ts';
import { api } from '../data/api.ts';
import { reread } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { closeDialog, Dialog, openDialog } from '../ui/dialog.tsx';
import { plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { explain, Notice } from '../ui/problem.tsx';

interface Outcome {
  file: string;
  agent?: Agent;
  notes: string[];
}

async function importFile(file: File): Promise<Outcome> {
  try {
    const content = await file.text();
    if (content.includes('\uFFFD') || content.includes('\0'))
      throw new Error(t('The file is not UTF-8 text. Save it as UTF-8.', '该文件不是 UTF-8 文本，请以 UTF-8 保存。'));
    return { file: file.name, ...(await api.call('importAgent', { body: { path: file.name, content } })) };
  } catch (error) {
    return { file: file.name, notes: [explain(error)] };
  }
}

function ImportReport({ outcomes }: { outcomes: Outcome[] }) {
  const done = outcomes.filter(({ agent }) => agent).length;
  return (
    <Dialog
      title={t(
        `Imported ${done} of ${plural(outcomes.length, 'file')}`,
        `已导入 ${done} 个，共 ${outcomes.length} 个文件`,
      )}
    >
      {outcomes.map(({ file, agent, notes }) => (
        <Notice
          key={file}
          tone={agent ? (notes.length > 0 ? 'warning' : 'good') : 'error'}
          icon={agent && notes.length === 0 ? Check : undefined}
          title={
            agent ? (
              <Link className="link" href={`/agents/${agent.id}`} onClick={closeDialog}>
                {agent.name}
              </Link>
            ) : (
              file
            )
          }
        >
          {notes.join('\n')}
        </Notice>
      ))}
      <div className="row end">
        <Button tone="primary" onClick={closeDialog}>
          {t('OK', '知道了')}
        </Button>
      </div>
    </Dialog>
  );
}

export function ImportButton() {
  const picker = useRef<HTMLInputElement>(null);
  const importing = useMutation({
    async mutationFn(files: File[]) {
      const outcomes: Outcome[] = [];
      for (const file of files) outcomes.push(await importFile(file));
      await reread('listAgents');
      openDialog(<ImportReport outcomes={outcomes} />);
    },
  });
  return (
    <>
      <Button
        icon={Upload}
        busy={importing.isPending}
        title={t('From Claude Code’s .claude/agents/*.md', '来自 Claude Code 的 .claude/agents/*.md')}
        onClick={() => picker.current?.click()}
      >
        {t('Import', '导入')}
      </Button>
      <input
        ref={picker}
        type="file"
        accept=".md,.markdown"
        multiple
        hidden
        onChange={({ target }) => {
          if (target.files?.length) importing.mutate([...target.files]);
          // The same file can then be chosen again, once it is mended.
          target.value = '';
        }}
      />
    </>
  );
}
