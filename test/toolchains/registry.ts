// A registry on loopback that speaks npm's, pip's, cargo's and go's protocols. Each has one package, which says 42.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { temporaryFolder, writeFiles } from '../support/files.ts';

const hash = (algorithm: string, bytes: Buffer, encoding = 'hex') =>
  createHash(algorithm).update(bytes).digest(encoding);

function archive(format: 'tar' | 'zip', files: Record<string, string>): Buffer {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  if (format === 'tar') return execFileSync('tar', ['-cz', ...Object.keys(files)], { cwd: folder });
  // A zip that git makes has entries for folders, which go refuses.
  const script = 'import sys, zipfile\nwith zipfile.ZipFile("out", "w") as z:\n for f in sys.argv[1:]: z.write(f)';
  execFileSync('python3', ['-c', script, ...Object.keys(files)], { cwd: folder });
  return readFileSync(join(folder, 'out'));
}

export function npmPackage(url: string, name: string, version: string, tarball: Buffer) {
  const path = `/npm/${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
  const dist = { tarball: url + path, integrity: `sha512-${hash('sha512', tarball, 'base64')}` };
  const release = { name, version, dist };
  const time = { [version]: '2020-01-01T00:00:00.000Z', modified: '2020-01-01T00:00:00.000Z' };
  return {
    [`/npm/${name}`]: { name, 'dist-tags': { latest: version }, versions: { [version]: release }, time },
    [`/npm/${name}/${version}`]: release,
    [path]: tarball,
  };
}

const contents = {
  npm(url: string) {
    const manifest = JSON.stringify({ name: '@own/answer', version: '1.0.0' });
    const tarball = archive('tar', { 'package/package.json': manifest, 'package/index.js': 'module.exports = 42;' });
    return npmPackage(url, '@own/answer', '1.0.0', tarball);
  },
  python() {
    const [name, info] = ['answer-1.0.0-py3-none-any.whl', 'answer-1.0.0.dist-info'];
    const wheel = archive('zip', {
      'answer.py': 'value = 42\ndef main(): print(value)\n',
      [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: answer\nVersion: 1.0.0\n',
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/entry_points.txt`]: '[console_scripts]\nanswer = answer:main\n',
      [`${info}/RECORD`]: '',
    });
    const page = `<!DOCTYPE html><a href="/python/${name}#sha256=${hash('sha256', wheel)}">${name}</a>`;
    return { '/python/answer/': page, [`/python/${name}`]: wheel };
  },
  cargo(url: string, isPrivate: boolean) {
    const crate = archive('tar', {
      'answer-1.0.0/Cargo.toml': '[package]\nname = "answer"\nversion = "1.0.0"\n',
      'answer-1.0.0/src/lib.rs': 'pub const VALUE: u8 = 42;',
    });
    return {
      '/cargo/config.json': { dl: `${url}/cargo/{crate}.crate`, 'auth-required': isPrivate },
      '/cargo/an/sw/answer': { name: 'answer', vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', crate) },
      '/cargo/answer.crate': crate,
    };
  },
  go() {
    const [at, mod] = ['/go/own.example/answer/@v', 'module own.example/answer\n'];
    return {
      [`${at}/list`]: 'v1.0.0\n',
      [`${at}/v1.0.0.info`]: { Version: 'v1.0.0' },
      [`${at}/v1.0.0.mod`]: mod,
      [`${at}/v1.0.0.zip`]: archive('zip', {
        'own.example/answer@v1.0.0/go.mod': mod,
        'own.example/answer@v1.0.0/answer.go': 'package answer\n\nconst Value = 42\n',
      }),
    };
  },
};

function tokenIn(authorization = '') {
  const [scheme, value = scheme] = authorization.split(' ');
  return scheme === 'Basic' ? atob(value).split(':')[1] : value;
}

/** With a token, it answers nobody else. */
export async function startRegistry(kind: keyof typeof contents, token?: string) {
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url);
    const body = registry.pages[path];
    if (token && tokenIn(request.headers.authorization) !== token) return response.writeHead(401).end();
    if (!body) return response.writeHead(404).end();
    if (Buffer.isBuffer(body)) {
      if (request.method === 'GET') registry.downloads.push(path);
      return response.writeHead(200, { 'cache-control': 'max-age=3600', 'content-length': body.length }).end(body);
    }
    const isText = typeof body === 'string';
    response.writeHead(200, { 'content-type': isText ? 'text/html' : 'application/json' });
    return response.end(isText ? body : JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const registry = { origin, url: `${origin}/${kind}/`, pages: contents[kind](origin, !!token), downloads: [] };
  return registry;
}
