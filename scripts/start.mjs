import { BINARY, ensureBuilt } from './bundle.mjs';
import { handOver } from './hand-over.mjs';
import { ensureInstalled } from './install.mjs';

ensureInstalled();
ensureBuilt();
// npm moves to the repository's root, but paths in the arguments are relative to where it was called.
process.chdir(process.env.INIT_CWD ?? '.');
await handOver(BINARY, 'serve');
