// <frozen-image>: one image of a request's frozen copy, fetched once it is near the screen.
//
// It lives in a shadow tree, which a refresh of the page leaves alone. Its bytes become a `data:`
// address, which has no origin. An SVG is then drawn on a canvas, so that nothing is left that
// could be opened as a page.

import { call } from "./server.js";

const LONGEST_SIDE = 1200;
const nearby = new IntersectionObserver(
  (seen) => seen.filter((each) => each.isIntersecting).forEach(({ target }) => target.load()),
  { rootMargin: "600px" },
);

function drawn(image) {
  const [width, height] = [image.naturalWidth || 300, image.naturalHeight || 150];
  const scale = LONGEST_SIDE / Math.max(width, height);
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [width, height].map((side) => Math.ceil(side * scale));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", image.alt);
  return canvas;
}

class FrozenImage extends HTMLElement {
  connectedCallback() {
    if (!this.shadowRoot) nearby.observe(this);
  }

  disconnectedCallback() {
    nearby.unobserve(this);
  }

  async load() {
    nearby.unobserve(this);
    if (this.shadowRoot) return;
    const root = this.attachShadow({ mode: "open" });
    const { query, type, label } = this.dataset;
    try {
      const file = await call(`/api/v1/approval/fetch?${query}`);
      const image = Object.assign(new Image(), { alt: label, src: `data:${type};base64,${file.base64}` });
      await image.decode().catch(() => Promise.reject(new Error("This browser cannot read it as an image.")));
      root.append(type === "image/svg+xml" ? drawn(image) : image);
      root.firstChild.part = "picture";
    } catch (error) {
      root.append(error.message);
    }
  }
}

customElements.define("frozen-image", FrozenImage);
