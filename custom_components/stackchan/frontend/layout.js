// The card's fixed markup. Names, states and errors only ever go in as text.

import { FIGURE } from "./figure.js";
import { PAD } from "./pad.js";
import { STYLE } from "./style.js";

export const PARTS = ["company", "modes", "head", "privacy", "life", "say"];
const MAX_MESSAGE_LENGTH = 2000;
const MODE_ICONS = {
  voice: "volume-high",
  quiet: "volume-low",
  silent: "volume-off",
  off: "robot-off-outline",
  auto: "auto-mode",
};

const mode = ([name, icon]) => `
  <label>
    <input type="radio" name="mode" value="${name}">
    <ha-icon icon="mdi:${icon}"></ha-icon><span></span>
  </label>`;

const chip = (key, icon) => `
  <button type="button" class="chip" data-entity="${key}">
    <ha-icon icon="mdi:${icon}"></ha-icon><span></span>
  </button>`;

const fact = (key, icon) => `
  <button type="button" class="row" data-entity="${key}">
    <ha-icon icon="mdi:${icon}"></ha-icon>
    <div><small data-text="${key}"></small><span></span></div>
  </button>`;

export const LAYOUT = `
  <style>${STYLE}</style>
  <ha-card>
    <p class="notice" role="alert"></p>
    <div class="robot">
      <div class="stage">
        <header><h2></h2><span class="status"></span></header>
        ${FIGURE}
        <div data-part="company">${chip("presence", "account")}${chip("guest", "account-question")}</div>
      </div>
      <div class="controls">
        <div data-part="modes" role="radiogroup" data-label="modes">
          ${Object.entries(MODE_ICONS).map(mode).join("")}
        </div>
        <div class="middle">
          <div data-part="head" role="group" data-label="head">${PAD}</div>
          <div class="rows">
            <label class="row" data-part="privacy">
              <ha-icon icon="mdi:shield-lock-outline"></ha-icon>
              <div><span data-text="privacy"></span><small></small></div>
              <input type="checkbox" role="switch" data-label="privacy">
            </label>
            <div data-part="life">${fact("mood", "emoticon-outline")}${fact("bond", "heart-outline")}</div>
          </div>
        </div>
        <form data-part="say">
          <input type="text" data-label="say" maxlength="${MAX_MESSAGE_LENGTH}"
                 autocomplete="off" enterkeyhint="send">
          <button data-label="send"><ha-icon icon="mdi:send"></ha-icon></button>
        </form>
        <p class="outcome" role="status"></p>
      </div>
    </div>
  </ha-card>`;
