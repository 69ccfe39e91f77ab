import { describe, it } from 'vitest';
import { findTool, howToGet, type Tool } from './tools';

declare module 'vitest' {
  interface TaskMeta {
    missingTools?: Tool[];
  }
}

const CONTROL_PLANE: Tool[] = ['etcd', 'kube-apiserver', 'kube-scheduler', 'kube-controller-manager', 'kubectl'];

/**
 * `needs('postgres')('title', () => {...})` is a `describe` that is skipped where a tool is missing, or fails there
 * under BAYPLAN_TEST_NO_SKIP=1. 'kube-apiserver' stands for the whole control plane, with kubectl.
 */
export function needs(...tools: Tool[]): (title: string, body: () => void) => void {
  const wanted = tools.flatMap((tool) => (tool === 'kube-apiserver' ? CONTROL_PLANE : [tool]));
  const missingTools = wanted.filter((tool) => !findTool(tool));
  return (title, body) => {
    if (missingTools.length === 0) describe(title, body);
    else if (process.env.BAYPLAN_TEST_NO_SKIP !== '1') it(title, { skip: true, meta: { missingTools } }, () => {});
    else {
      it(title, () => {
        const advice = missingTools.map((tool) => `${tool}: ${howToGet(tool)}`);
        throw new Error(['Skipping is forbidden, and tools are missing.', ...advice].join('\n'));
      });
    }
  };
}
