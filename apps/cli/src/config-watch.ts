import { stat } from 'node:fs/promises';
import type { Config } from '@bayplan/api/config';
import { messageOf, sameContent, UserError } from '@bayplan/common';
import { pause } from '@bayplan/slices';
import { configIn } from './config-file';
import { ConfigDocument, readConfigText } from './config/document';

const POLL_MS = 500;
/** A file that is half written, or missing between two renames, is not so for two seconds. */
const POLLS_TO_SETTLE = 4;

type Reading = { readonly text: string } | { readonly fault: string };

interface ConfigListener {
  /** Throws to refuse it. */
  apply(config: Config): void;
  refuse(fault: string): void;
}

/**
 * Follows the configuration file by reading it. Unlike the system's events, that works for every way to replace a file,
 * and on every file system.
 */
export class ConfigWatch {
  readonly initial: Config;
  #taken: Reading;
  /** Whether the file in force is. */
  #isEmpty: boolean;
  #isAsked = false;
  #woken = new AbortController();

  private constructor(
    private readonly file: string,
    text: string,
    /** A pipe, as from `--config <(...)`, can be read only once. */
    readonly canReload: boolean,
  ) {
    const document = ConfigDocument.parse(file, text);
    this.initial = configIn(document);
    this.#taken = { text };
    this.#isEmpty = document.value === undefined;
  }

  static async open(file: string): Promise<ConfigWatch> {
    const text = await readConfigText(file);
    return new ConfigWatch(file, text, (await stat(file)).isFile());
  }

  /** Takes the file as it is, changed or not, without waiting for it to settle. */
  reloadNow(): void {
    this.#isAsked = true;
    this.#woken.abort();
  }

  /** Until the signal aborts. A change since the file was opened counts too. */
  async follow(listener: ConfigListener, signal: AbortSignal): Promise<void> {
    let [last, unchangedPolls] = [this.#taken, 0];
    signal.addEventListener('abort', () => this.#woken.abort());
    while (this.canReload && !signal.aborted) {
      const isAsked = this.#isAsked;
      [this.#isAsked, this.#woken] = [false, new AbortController()];
      const reading = await this.#read();
      if (signal.aborted) return;
      unchangedPolls = sameContent(reading, last) ? unchangedPolls + 1 : 0;
      last = reading;
      if (isAsked || (unchangedPolls >= POLLS_TO_SETTLE && !sameContent(reading, this.#taken)))
        this.#take(reading, listener);
      await pause(POLL_MS, this.#woken.signal);
    }
  }

  #read(): Promise<Reading> {
    return readConfigText(this.file).then(
      (text) => ({ text }),
      (error: unknown) => ({ fault: messageOf(error) }),
    );
  }

  #take(reading: Reading, listener: ConfigListener): void {
    this.#taken = reading;
    if ('fault' in reading) return listener.refuse(reading.fault);
    try {
      const document = ConfigDocument.parse(this.file, reading.text);
      // `slow-command > file` leaves it so for as long as the command takes, and for good if that fails.
      if (document.value === undefined && !this.#isEmpty)
        throw new UserError(`${this.file}:1: The file is empty. To take every setting out, write {} in it.`);
      listener.apply(configIn(document));
      this.#isEmpty = document.value === undefined;
    } catch (error) {
      listener.refuse(messageOf(error));
    }
  }
}
