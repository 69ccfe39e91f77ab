/// <reference types="vite/types/importMeta.d.ts" />

// The bundler inlines these, so the pages are there wherever Bayplan is installed.
const FILES = import.meta.glob<string>('../../../../docs/rules/*.md', {
  query: '?raw',
  import: 'default',
  eager: true,
});

export const INDEX_PAGE = 'README';

const SOURCES = new Map(Object.entries(FILES).map(([path, text]) => [path.replace(/^.*\/|\.md$/g, ''), text]));

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.6 system-ui, sans-serif; }
body { max-width: 52rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem; }
nav { padding-bottom: 0.75rem; border-bottom: 1px solid #8884; font-size: 0.875rem; }
h1 { font-size: 1.75rem; line-height: 1.25; }
h2 { margin-top: 2rem; font-size: 1.25rem; }
a { color: light-dark(#1d4ed8, #8ab4ff); }
code { font: 0.875em ui-monospace, monospace; }
pre { padding: 0.75rem 1rem; overflow-x: auto; border-radius: 6px; background: #8881; }
table { width: 100%; border-collapse: collapse; font-size: 0.9375rem; }
th, td { padding: 0.5rem 1rem 0.5rem 0; border-bottom: 1px solid #8884; text-align: left; vertical-align: top; }
td:first-child code { white-space: nowrap; }`;

/** Undefined where there is no such page. Links are relative, so they hold behind a proxy that adds a prefix. */
export async function renderRulePage(name: string): Promise<string | undefined> {
  const source = SOURCES.get(name);
  if (source === undefined) return undefined;
  const { Marked } = await import('marked');
  const docs = name === INDEX_PAGE ? '' : '../';
  const body = await new Marked({
    renderer: {
      link({ href, tokens }) {
        const text = this.parser.parseInline(tokens);
        const [, page = '', anchor = ''] = /^([\w-]+)\.md(#[\w-]+)?$/.exec(href) ?? [];
        if (SOURCES.has(page))
          return `<a href="${docs}rules${page === INDEX_PAGE ? '' : `/${page}`}${anchor}">${text}</a>`;
        // The rest of the manual is not served.
        return href.startsWith('https://') ? false : text;
      },
    },
  }).parse(source);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name === INDEX_PAGE ? 'Rules' : name} · Bayplan</title>
<style>${STYLE}</style>
<nav><a href="${docs}../">Bayplan</a> / <a href="${docs}rules">Rules</a></nav>
<main>${body}</main>
</html>`;
}
