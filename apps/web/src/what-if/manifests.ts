// What the browser sends of the manifests that are to be checked.

const UNJUDGED = /^kind: *["']?(Secret|ConfigMap|CustomResourceDefinition)["']? *(?:#.*)?$/m;

/** These hold secrets, or most of a chart's bytes, and placement depends on none. Every other line keeps its number. */
export const withoutUnjudged = (text: string): string =>
  text
    .replaceAll(/\r\n?/g, '\n')
    .split(/^(---.*\n)/m)
    .map((part) => {
      const kind = UNJUDGED.exec(part)?.[1];
      const stub = JSON.stringify({ apiVersion: 'v1', kind, metadata: { name: 'left-out' } });
      return kind ? stub + part.replaceAll(/.+/g, '') : part;
    })
    .join('');
