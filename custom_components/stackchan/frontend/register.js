// While it boots, the frontend swaps the registry of custom elements and HTMLElement
// itself. Whatever was defined before that is lost, so even the import has to wait.
await customElements.whenDefined("home-assistant");
await import("./card.js");
