import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunOptions } from 'axe-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { until } from './until';

export const SCREENS = {
  laptop: { width: 1280, height: 800 },
  wall: { width: 2560, height: 1440 },
  phone: { width: 390, height: 844 },
};

const CLOSE_WAIT_MS = 10_000;

const THEMES = ['light', 'dark'] as const;

const AXE_SCRIPT = createRequire(import.meta.url).resolve('axe-core/axe.min.js');

/** In the page, once that script has run. */
declare const axe: typeof import('axe-core');

/** A tab with the dashboard in it. */
export class Dashboard {
  private constructor(
    readonly page: Page,
    private readonly origin: string,
    /** Uncaught errors, breaches of the content security policy, and requests to other hosts. */
    readonly problems: string[] = [],
  ) {
    page.setDefaultTimeout(120_000);
    page.on('pageerror', (error) => this.problems.push(error.stack ?? error.message));
    page.on('console', (message) => {
      // A refused or failed request is an answer that the page has to handle, and no fault of its own.
      const isNetwork = /^(Failed to load resource|WebSocket (connection|is already))/.test(message.text());
      if (message.type() === 'error' && !isNetwork) this.problems.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== origin) this.problems.push(`A request went to ${request.url()}`);
    });
  }

  static async open(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Dashboard> {
    const context = await browser.newContext({
      viewport: SCREENS.laptop,
      timezoneId: 'UTC',
      reducedMotion: 'reduce',
      permissions: ['clipboard-read', 'clipboard-write'],
      ...options,
    });
    const dashboard = new Dashboard(await context.newPage(), new URL(url).origin);
    await dashboard.page.goto(url);
    return dashboard;
  }

  /** Another tab with the same sign-in. Its problems count as this one's, and it is closed with it. */
  async openTab(path: string): Promise<Dashboard> {
    const tab = new Dashboard(await this.page.context().newPage(), this.origin, this.problems);
    await tab.goto(path);
    return tab;
  }

  /** The view state. */
  get query(): Record<string, string> {
    return Object.fromEntries(new URL(this.page.url()).searchParams);
  }

  async goto(path: string): Promise<void> {
    await this.page.bringToFront();
    await this.page.goto(this.origin + path);
  }

  /** Waits until nothing is being loaded, and what has come is drawn. */
  async settled(): Promise<void> {
    // Chromium gives a tab that is behind another only one frame a second.
    await this.page.bringToFront();
    // Playwright's own waiting would take the promise of an async function for a yes.
    const isSettled = async () => {
      for (let frame = 0; frame < 3; frame++) {
        if (
          !document.querySelector('main h1, main [role=status]') ||
          document.querySelector('[aria-busy=true], .spinner')
        )
          return false;
        await new Promise(requestAnimationFrame);
      }
      return document.fonts.status === 'loaded';
    };
    await until('the page to settle', () => this.page.evaluate(isSettled), { everyMs: 40 });
  }

  async useTheme(theme: (typeof THEMES)[number]): Promise<void> {
    await this.page.emulateMedia({ colorScheme: theme });
    await this.page.locator(`html[data-theme=${theme}]`).waitFor();
  }

  /** What axe finds serious or critical, in either theme. */
  async accessibilityFaults(): Promise<string[]> {
    const faults: string[] = [];
    await this.settled();
    if (!(await this.page.evaluate(() => 'axe' in window))) await this.page.evaluate(readFileSync(AXE_SCRIPT, 'utf8'));
    for (const theme of THEMES) {
      await this.useTheme(theme);
      // Only colours differ between the themes.
      const rules = theme === 'light' ? {} : { runOnly: ['color-contrast'] };
      // Describing each element that passes takes longer than the checks.
      const options: RunOptions = { ...rules, resultTypes: ['violations'] };
      const violations = await this.page.evaluate(async (given) => (await axe.run(given)).violations, options);
      for (const { id, impact, nodes } of violations) {
        if (impact !== 'serious' && impact !== 'critical') continue;
        faults.push(...nodes.map(({ html, failureSummary }) => `${theme} ${id}: ${html} ${failureSummary}`));
      }
    }
    await this.useTheme('light');
    return faults;
  }

  /** Rejects where there were problems. */
  async close(): Promise<void> {
    // Chromium may never confirm this for a tab that is loading. Closing the browser then ends it.
    await Promise.race([this.page.context().close(), sleep(CLOSE_WAIT_MS, undefined, { ref: false })]);
    if (this.problems.length > 0) throw new Error(`The dashboard had problems:\n${this.problems.join('\n')}`);
  }
}
