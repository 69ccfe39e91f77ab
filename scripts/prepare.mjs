import { ensureBuilt } from './bundle.mjs';
import { ensureInstalled } from './install.mjs';

ensureInstalled();
// A needless build would take `dist` from under the tests, which run beside `npm pack` in CI.
ensureBuilt();
