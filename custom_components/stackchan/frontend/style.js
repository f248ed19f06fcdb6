// Every colour but the robot's own is mixed from the theme's.

export const STYLE = `
  :host {
    display: block;
    --paper: var(--ha-card-background, var(--card-background-color));
    --well: color-mix(in srgb, var(--primary-text-color) 5%, transparent);
    --line: color-mix(in srgb, var(--primary-text-color) 14%, transparent);
    --chosen: color-mix(in srgb, var(--primary-color) 18%, transparent);
    --accent: color-mix(in srgb, var(--primary-color) 65%, var(--primary-text-color));
    --mdc-icon-size: 20px;
  }
  * { box-sizing: border-box; }
  [hidden], .notice:empty { display: none !important; }
  ha-card { overflow: hidden; container-type: inline-size; isolation: isolate; }
  ha-icon { display: flex; flex: none; }
  button, input { font: inherit; color: inherit; }
  button { padding: 0; border: 0; background: none; cursor: pointer; text-align: start; }
  button:focus-visible, label:has(:focus-visible), .pad:has(:focus-visible), form:has(input:focus) {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
  label:has(:disabled), [data-part=head]:has(:disabled) { opacity: 0.45; pointer-events: none; }
  .notice { margin: 0; padding: 24px 16px; text-align: center; color: var(--secondary-text-color); }

  .robot { display: grid; grid-template-columns: minmax(0, 1fr); }
  .stage {
    display: flex;
    flex-direction: column;
    justify-content: space-between;
    padding: 12px;
    overflow: hidden;
    background: linear-gradient(125deg, #ff9a6b2e, #f078b424 50%, #8f7bff33);
  }
  header { display: flex; align-items: center; gap: 8px; padding-inline-start: 4px; z-index: 1; }
  h2 { flex: 1; margin: 0; font-size: 18px; font-weight: 500; }
  h2, .row span, [data-part=modes] span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .status, .chip {
    display: flex;
    align-items: center;
    gap: 6px;
    min-height: 28px;
    padding: 0 11px 0 9px;
    border-radius: 14px;
    background: color-mix(in srgb, var(--paper) 75%, transparent);
    font-size: 12px;
    white-space: nowrap;
    --mdc-icon-size: 16px;
  }
  .status::before { content: ""; width: 8px; height: 8px; border-radius: 50%; background: var(--dot, #9a9aa4); }
  [data-status=connected], [data-status=listening] { --dot: var(--success-color); }
  [data-status=processing] { --dot: var(--warning-color); }
  [data-status=responding] { --dot: var(--primary-color); }
  [data-status=asleep] { --dot: #8f7bff; }
  [data-status=offline] { --dot: var(--error-color); }
  [data-part=company] { display: flex; flex-wrap: wrap; justify-content: center; gap: 6px; z-index: 1; }
  .chip ha-icon { color: var(--secondary-text-color); }
  .chip[data-state=on] ha-icon { color: var(--success-color); }
  .chip[data-state=on][data-entity=guest] { background: #ffc24b; color: #2b1d00; }
  .chip[data-state=on][data-entity=guest] ha-icon { color: inherit; }

  .figure {
    position: relative;
    width: 204px;
    height: 172px;
    margin: 14px auto 12px;
    perspective: 700px;
    direction: ltr;
  }
  .figure[data-face=none] { opacity: 0.55; }
  .halo {
    position: absolute;
    inset: 4px -22px 24px;
    border-radius: 50px;
    background: linear-gradient(90deg, var(--left), var(--right));
    filter: blur(26px);
    opacity: 0.55;
  }
  .feet { position: absolute; inset: auto 62px 8px; height: 30px; border-radius: 8px; background: #55516a; }
  .feet::before, .feet::after {
    content: "";
    position: absolute;
    bottom: -8px;
    width: 54px;
    height: 17px;
    border-radius: 12px 12px 6px 6px;
    background: linear-gradient(#fff, #cfccdd);
    box-shadow: 0 5px 9px -2px #1a103052;
  }
  .feet::before { left: -18px; }
  .feet::after { right: -18px; }
  .head {
    position: absolute;
    inset: 0 0 24px;
    transform-style: preserve-3d;
    transform-origin: 50% 60% -35px;
    transform: rotateY(var(--turn, 0deg)) rotateX(var(--tilt, 0deg));
    transition: transform 0.35s ease-out;
  }
  .slice, .front { position: absolute; inset: 0; border-radius: 28px; }
  .slice { background: linear-gradient(#f7f6fc, #c9c5da); transform: translateZ(calc(var(--depth) * -5px)); }
  .front {
    display: flex;
    align-items: center;
    justify-content: space-evenly;
    border: 4px solid #fbfaff;
    background: #16151d;
    box-shadow: 0 0 0 1px #1a103014;
  }
  .strip { display: flex; flex-direction: column; gap: 6px; }
  .strip.left { flex-direction: column-reverse; }
  .strip i {
    width: 5px;
    height: 10px;
    border-radius: 3px;
    background: linear-gradient(var(--glow), var(--glow)) #302e3c;
    box-shadow: 0 0 7px 1px var(--glow);
  }
  .screen { position: relative; width: 160px; height: 120px; border-radius: 14px; overflow: hidden; background: #000; }
  .screen > * { position: absolute; inset: 0; display: none; }
  [data-art=frames]:not([data-face=none], [data-face=text]) .frames,
  [data-art=drawing]:not([data-face=none]) svg, [data-face=text] svg { display: block; }
  .frames { background-size: 400% 600%; background-position-y: calc(var(--row) * 100%); }
  svg { fill: none; stroke: #fff; stroke-width: 5; stroke-linecap: round; }
  .dots { stroke-width: 14; }
  .mouth { transform-origin: 80px 83px; }
  @media (prefers-reduced-motion: no-preference) {
    .blinking .frames { animation: blink 4.5s step-end infinite; }
    .speaking .frames { animation: talk 0.6s step-end infinite; }
    .speaking .mouth { animation: flap 0.2s alternate infinite; }
  }
  @media (prefers-reduced-motion: reduce) { * { transition: none !important; } }
  @keyframes blink { 96% { background-position-x: 33.333%; } }
  @keyframes talk { 20%, 80% { background-position-x: 66.667%; } 45% { background-position-x: 100%; } }
  @keyframes flap { to { stroke-width: 15; scale: 0.7 1; } }

  .controls { display: flex; flex-direction: column; justify-content: center; gap: 10px; padding: 12px; }
  .controls:not(:has([data-part]:not([hidden]))), .middle:not(:has([data-part]:not([hidden]))),
  .rows:not(:has([data-part]:not([hidden]))) { display: none; }
  [data-part=modes] { display: flex; padding: 3px; border-radius: 14px; background: var(--well); }
  [data-part=modes] label {
    position: relative;
    display: flex;
    flex: 1 1 auto;
    flex-direction: column;
    align-items: center;
    min-width: 0;
    padding: 6px 4px 4px;
    border-radius: 11px;
    font-size: 12px;
    transition: background 0.15s;
  }
  [data-part=modes] span { max-width: 100%; }
  [data-part=modes] label:has(:checked) { background: var(--chosen); color: var(--accent); font-weight: 500; }
  [name=mode], .pad input { position: absolute; inset: 0; z-index: 1; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }

  .middle { display: flex; gap: 10px; }
  [data-part=head] { position: relative; flex: 2 1 0; min-height: 112px; direction: ltr; }
  .pad {
    position: absolute;
    inset: 0;
    border-radius: 14px;
    background:
      linear-gradient(var(--line), var(--line)) center / 1px calc(100% - 24px) no-repeat,
      linear-gradient(var(--line), var(--line)) center / calc(100% - 24px) 1px no-repeat,
      var(--well);
    cursor: grab;
    touch-action: none;
  }
  .pad input { pointer-events: none; }
  .knob {
    position: absolute;
    left: calc(var(--yaw) * (100% - 28px));
    top: calc(var(--pitch) * (100% - 28px));
    width: 28px;
    height: 28px;
    border-radius: 50%;
    background:
      radial-gradient(circle at 34% 46%, #fff 2px, transparent 2.7px),
      radial-gradient(circle at 66% 46%, #fff 2px, transparent 2.7px),
      var(--primary-color);
    box-shadow: 0 1px 4px #0005;
  }
  .centre { position: absolute; right: 0; bottom: 0; padding: 7px; border-radius: 14px; color: var(--secondary-text-color); --mdc-icon-size: 18px; }

  .rows { display: flex; flex: 4 1 0; flex-direction: column; gap: 10px; min-width: 0; }
  .row, [data-part=life] { display: flex; flex: 1 1 auto; gap: 10px; min-width: 0; }
  .row { align-items: center; gap: 8px; min-height: 51px; padding: 4px 10px; border-radius: 14px; background: var(--well); cursor: pointer; }
  .row div { display: flex; flex: 1; flex-direction: column; min-width: 0; line-height: 1.25; }
  .row small { font-size: 12px; color: var(--secondary-text-color); }
  .row ha-icon { color: var(--secondary-text-color); }
  [data-entity=mood] ha-icon { color: #e59400; }
  [data-entity=bond] ha-icon { color: #e5568c; }
  .row:has(:checked) { background: color-mix(in srgb, var(--error-color) 14%, transparent); }
  .row:has(:checked) ha-icon { color: var(--error-color); }
  [role=switch] {
    appearance: none;
    flex: none;
    width: 38px;
    height: 22px;
    margin: 0;
    border-radius: 11px;
    outline: 0;
    background: radial-gradient(circle, #fff 7.5px, transparent 8.3px) 0 / 22px no-repeat #8b8b95;
    cursor: pointer;
    transition: background 0.15s;
  }
  [role=switch]:checked { background-color: var(--error-color); background-position: 100%; }

  form { display: flex; padding: 3px; border-radius: 22px; background: var(--well); }
  /* Below 16px, a phone zooms in on the field. */
  form input { flex: 1; min-width: 0; padding: 0 12px; border: 0; outline: 0; background: none; font-size: 16px; }
  form input::placeholder { color: var(--secondary-text-color); font-size: 14px; }
  form button { padding: 9px; border-radius: 50%; background: var(--chosen); color: var(--accent); }
  .outcome { margin: 0 12px; font-size: 12px; color: var(--secondary-text-color); overflow-wrap: anywhere; }
  .outcome:empty { margin-top: -10px; }
  .outcome.failed { color: var(--error-color); }

  @container (max-width: 400px) { [data-part=life] ha-icon { display: none; } }
  @container (min-width: 640px) {
    .robot { grid-auto-flow: column; grid-template-columns: none; grid-auto-columns: minmax(0, 1fr); }
    .controls { gap: 14px; padding: 16px; }
    .outcome:empty { margin-top: -14px; }
    .middle { flex: 1; }
  }
  @media (forced-colors: active) {
    .figure, .knob, [role=switch] { forced-color-adjust: none; }
    .pad, form, [data-part=modes] label:has(:checked) { border: 1px solid; }
  }
`;
