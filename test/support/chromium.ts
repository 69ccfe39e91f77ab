import type { Browser } from 'playwright-core';
import { toolPath } from './tools';

const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

/** A headless Chromium. It is driven through a pipe, and exits when this process does. */
export async function launchChromium(): Promise<Browser> {
  // Loading Playwright takes about a second, which tests without a browser should not pay.
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: toolPath('chromium'), args: [...OFFLINE, '--disable-gpu'] });
}
