// Walks the messages along the edges, stage by stage. The table follows through `data-playing`.
import { listenerOf } from "./listen.js";

const JOURNEY = [0, 0.3, 0.5, 0.72, 0.95, null]; // where the messages are when each stage ends
const STAGE_MS = 2200;
const GLIDE_MS = 700;

export class Player {
  stage = 0;

  /** @param {View} view */
  constructor(view) {
    this.root = view.root;
    this.networks = view.networks;
    listenerOf(view)(view.root, "click", ({ target }) => {
      if (target.closest("[data-play]")) this.timer ? this.pause() : this.play();
      if (target.closest("[data-step]")) {
        this.pause();
        this.advance();
      }
    });
  }

  play() {
    this.timer = setInterval(() => this.advance(), STAGE_MS);
    this.root.dataset.running = "";
    this.advance();
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    delete this.root.dataset.running;
  }

  stop() {
    if (!this.stage) return;
    this.pause();
    this.stage = 0;
    delete this.root.dataset.playing;
    this.say("");
    this.glide(null, null);
  }

  advance() {
    const captions = JSON.parse(this.root.querySelector("[data-stages]").dataset.stages);
    if (this.stage === captions.length) return this.stop();
    this.root.dataset.playing = String(++this.stage);
    this.say(`${this.stage} of ${captions.length}. ${captions[this.stage - 1]}`);
    this.glide(JOURNEY[this.stage - 1], JOURNEY[this.stage]);
  }

  /** @param {string} text */
  say(text) {
    const caption = this.root.querySelector(".caption");
    if (caption) caption.textContent = text;
  }

  /** @param {number | null} from @param {number | null} to */
  glide(from, to) {
    cancelAnimationFrame(this.animation);
    const jumps = to === null || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const start = performance.now();
    const frame = () => {
      const done = jumps ? 1 : Math.min(1, (performance.now() - start) / GLIDE_MS);
      for (const view of this.networks.values()) {
        view.journey = done === 1 ? to : from + (to - from) * done * (2 - done);
        view.network.redraw();
      }
      if (done < 1) this.animation = requestAnimationFrame(frame);
    };
    frame();
  }
}
