import { build } from './bundle.mjs';
import { ensureInstalled } from './install.mjs';

ensureInstalled();
build();
