// The card: a subscription to the robot's body, and a few of its entities.

import { Figure } from "./figure.js";
import { LAYOUT, PARTS } from "./layout.js";
import { Pad } from "./pad.js";
import { DOMAIN, entitiesOf, firstRobot } from "./robots.js";
import { text } from "./strings.js";

const TAG = "stackchan-card";
const RETRY_MS = 3000;
const OUTCOME_MS = 8000;
const BUSY = ["listening", "processing", "responding"];
const CONNECTING = { link: "connecting" };

class StackchanCard extends HTMLElement {
  #hass;
  #config;
  #entities = {};
  #view = CONNECTING;
  #figure;
  #pad;
  #watch = null;
  #outcomeTimer;

  static getStubConfig(hass) {
    return { device_id: firstRobot(hass) };
  }

  static getConfigForm() {
    const robot = { entity: { integration: DOMAIN, domain: "assist_satellite" } };
    const options = PARTS.map((value) => ({ value, label: text(value) }));
    return {
      schema: [
        { name: "device_id", required: true, selector: { device: robot } },
        { name: "name", selector: { text: {} } },
        { name: "hide", selector: { select: { multiple: true, mode: "list", options } } },
      ],
      computeLabel: ({ name }) => text(name),
    };
  }

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).innerHTML = LAYOUT;
    this.#figure = new Figure(this.#one(".figure"), async () => {
      const request = { type: `${DOMAIN}/frames`, device_id: this.#config.device_id };
      return (await this.#hass.callWS(request)).url;
    });
    this.#pad = new Pad(this.#part("head"), (pose) => this.#call(DOMAIN, "look", pose));
    this.#part("modes").onchange = ({ target }) =>
      this.#call("select", "select_option", { option: target.value }, "scene_mode");
    this.#part("privacy").onchange = ({ target }) =>
      this.#call("switch", target.checked ? "turn_on" : "turn_off", {}, "privacy");
    this.#part("say").onsubmit = (event) => {
      event.preventDefault();
      this.#speak(event.target.querySelector("input"));
    };
    for (const button of this.#all("[data-entity]")) {
      button.onclick = () => {
        const detail = { entityId: this.#entities[button.dataset.entity] };
        this.dispatchEvent(new CustomEvent("hass-more-info", { detail, bubbles: true, composed: true }));
      };
    }
  }

  setConfig(config) {
    const hide = [config.hide ?? []].flat();
    if (!hide.every((part) => PARTS.includes(part))) {
      throw new Error(`${text("bad_hide")} ${PARTS.join(", ")}`);
    }
    this.#config = { ...config, hide };
    this.#refresh();
  }

  set hass(hass) {
    const before = this.#hass;
    this.#hass = hass;
    const settings = ["entities", "devices", "connected", "language", "formatEntityState"];
    if (settings.some((key) => hass[key] !== before?.[key])) this.#refresh();
    else if (Object.values(this.#entities).some((id) => hass.states[id] !== before.states[id])) {
      this.#drawControls();
    }
  }

  getCardSize() {
    return 10;
  }

  getGridOptions() {
    return { columns: 12, min_columns: 9 };
  }

  connectedCallback() {
    this.#refresh();
  }

  disconnectedCallback() {
    this.#refresh();
  }

  #one = (selector) => this.shadowRoot.querySelector(selector);
  #all = (selector) => this.shadowRoot.querySelectorAll(selector);
  #part = (name) => this.#one(`[data-part=${name}]`);
  #text = (key) => text(key, this.#hass.language);
  #state = (key) => this.#hass.states[this.#entities[key]];

  get #device() {
    return this.#hass.devices[this.#config.device_id];
  }

  #refresh() {
    if (!this.#hass || !this.#config) return;
    this.#entities = entitiesOf(this.#hass, this.#config.device_id);
    const deviceId = this.isConnected && this.#hass.connected ? this.#device?.id : undefined;
    if (deviceId !== this.#watch?.deviceId) {
      this.#watch?.stop();
      this.#watch = deviceId ? this.#subscribe(deviceId) : null;
      this.#view = CONNECTING;
      this.#figure.retry();
    }
    for (const each of this.#all("[data-text]")) each.textContent = this.#text(each.dataset.text);
    for (const each of this.#all("[data-label]")) each.ariaLabel = this.#text(each.dataset.label);
    this.#one(".centre").title = this.#text("centre");
    this.#one("form input").placeholder = this.#text("placeholder");
    this.#show(this.#view);
  }

  #subscribe(deviceId) {
    const { connection } = this.#hass;
    let stopped = false;
    const show = (view) => stopped || this.#show(view);
    const subscription = (async () => {
      while (!stopped) {
        try {
          const request = { type: `${DOMAIN}/watch`, device_id: deviceId };
          return await connection.subscribeMessage(show, request, { resubscribe: false });
        } catch (error) {
          // After a restart, the page is back before the integration is.
          if (error.code !== "unknown_command") {
            show({ link: "unloaded", refusal: error.code === "unauthorized" ? error.code : "no_robot" });
            return;
          }
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    })();
    const stop = async () => {
      stopped = true;
      const unsubscribe = await subscription;
      if (connection.connected) await unsubscribe?.().catch(() => {});
    };
    return { deviceId, stop };
  }

  #show(view) {
    this.#view = view;
    const missing = this.#config.device_id ? "gone" : "no_robot";
    const problem = this.#device ? view.refusal : missing;
    this.#one(".notice").textContent = problem ? this.#text(problem) : "";
    this.#one(".robot").hidden = Boolean(problem);
    this.#figure.draw(view, this.#text);
    this.#pad.draw(view.head, !["connected", "idle"].includes(view.link));
    this.#drawControls();
  }

  #drawControls() {
    const device = this.#device;
    write(this.#one("h2"), this.#config.name || device?.name_by_user || device?.name || "");
    this.#one(".stage").dataset.status = this.#status;
    write(this.#one(".status"), this.#text(this.#status));

    const mode = this.#state("scene_mode");
    for (const input of this.#all("[name=mode]")) {
      input.checked = input.value === mode?.state;
      input.disabled = !usable(mode);
      if (mode) write(input.parentNode.lastElementChild, this.#hass.formatEntityState(mode, input.value));
    }
    const privacy = this.#one("[role=switch]");
    privacy.checked = this.#state("privacy")?.state === "on";
    privacy.disabled = !usable(this.#state("privacy"));
    write(this.#one("[data-part=privacy] small"), this.#text(privacy.checked ? "privacy_on" : "privacy_off"));

    for (const button of this.#all("[data-entity]")) {
      const key = button.dataset.entity;
      const entity = this.#state(key);
      button.hidden = !usable(entity);
      if (button.hidden) continue;
      button.dataset.state = entity.state;
      const words = button.matches(".chip")
        ? this.#text(`${key}_${["on", "off"].includes(entity.state) ? entity.state : "unknown"}`)
        : this.#hass.formatEntityState(entity);
      write(button.querySelector("span"), words);
    }

    const has = {
      modes: mode,
      privacy: this.#state("privacy"),
      head: this.#view.head,
      life: this.#one("[data-part=life] > :not([hidden])"),
      company: true,
      say: this.#view.link !== "unloaded",
    };
    for (const part of PARTS) this.#part(part).hidden = !has[part] || this.#config.hide.includes(part);
  }

  get #status() {
    if (this.#view.link !== "connected") return this.#view.link;
    if (this.#view.speaking) return "responding";
    const activity = this.#state("satellite")?.state;
    if (BUSY.includes(activity)) return activity;
    return this.#state("asleep")?.state === "on" ? "asleep" : "connected";
  }

  async #speak(input) {
    const message = input.value.trim();
    if (!message) return;
    input.value = "";
    this.#report(this.#text("sending"));
    const result = await this.#call(DOMAIN, "say", { message });
    if (result) this.#report(this.#text(Object.values(result.response)[0].status));
    else input.value ||= message;
  }

  /** Return the action's result, or show its error and put the controls back. */
  async #call(domain, action, data, key) {
    const target = key ? { entity_id: this.#entities[key] } : { device_id: this.#config.device_id };
    try {
      return await this.#hass.callService(domain, action, data, target, false, action === "say");
    } catch (error) {
      this.#drawControls();
      this.#report(await this.#explain(error), { failed: true });
      return null;
    }
  }

  async #explain({ translation_domain: domain, translation_key: key, translation_placeholders, message }) {
    const localize = key && (await this.#hass.loadBackendTranslation("exceptions", domain));
    const translated = key && localize(`component.${domain}.exceptions.${key}.message`, translation_placeholders);
    return translated || message || this.#text("failed");
  }

  #report(words, { failed = false } = {}) {
    const outcome = this.#one(".outcome");
    outcome.textContent = words;
    outcome.classList.toggle("failed", failed);
    clearTimeout(this.#outcomeTimer);
    this.#outcomeTimer = setTimeout(() => (outcome.textContent = ""), OUTCOME_MS);
  }
}

const usable = (entity) => Boolean(entity) && entity.state !== "unavailable";

/** Leave unchanged text alone, or a selection in it would not outlast a frame. */
function write(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

// A page that was open during an update is sent the new version as well.
if (!customElements.get(TAG)) {
  customElements.define(TAG, StackchanCard);
  (window.customCards ??= []).push({
    type: TAG,
    name: "Stack-chan",
    preview: true,
    get description() {
      return text("description");
    },
  });
}
