// <eh-live> holds a plain picture. Given a source of frames (a kernel, or files on the site), it
// adds sliders. It only fetches and swaps pictures: every frame is drawn in Python.
globalThis.ehLive ??= (() => {
  const MOST_KEPT = 48;
  const PATIENCE_MS = 1500;
  const SLIDER_KEYS = /^(Arrow|Home|End|Page)/;
  const kernels = new Map();
  const figures = new Set();

  const make = (tag, properties = {}, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  class LiveFigure extends HTMLElement {
    connectedCallback() {
      figures.add(this);
      // While a page is being parsed, the picture inside has yet to arrive.
      if (document.readyState !== "loading") this.attach();
      else document.addEventListener("DOMContentLoaded", () => this.attach());
    }

    disconnectedCallback() {
      figures.delete(this);
      this.watcher?.disconnect();
      this.visible = false;
    }

    attach() {
      const source = this.dataset.frames
        ? (this.source ?? fromFiles(JSON.parse(this.dataset.frames)))
        : kernels.get(this.dataset.key);
      if (source !== this.source) {
        this.source = source;
        this.panel?.remove();
        this.querySelector("p")?.toggleAttribute("hidden", Boolean(source));
        this.kept = new Map();
        if (source) this.addSliders();
      }
      // Frames are drawn ahead only for a figure that someone is looking at.
      this.watcher ??= new IntersectionObserver((changes) => {
        this.visible = changes.at(-1).isIntersecting;
        this.fetchFrames();
      });
      this.watcher.disconnect();
      this.watcher.observe(this);
    }

    addSliders() {
      this.status = make("div", { className: "eh-live-status", role: "status" });
      this.panel = make("div", { className: "eh-live-controls" });
      this.sliders = this.source.controls.map(({ label, texts, start }, number) => {
        const slider = make("input", { type: "range", max: texts.length - 1, ariaLabel: label });
        const value = make("span", { className: "eh-live-value", ariaHidden: "true" });
        const describe = () => (value.textContent = slider.ariaValueText = texts[slider.value]);
        slider.value = start;
        describe();
        slider.addEventListener("input", () => {
          describe();
          this.lastMoved = number;
          this.show();
          this.fetchFrames();
        });
        this.panel.append(make("label", {}, make("span", {}, label), slider, value));
        return slider;
      });
      this.panel.append(this.status);
      this.prepend(this.panel);
    }

    get places() {
      return this.sliders.map((slider) => Number(slider.value));
    }

    // The old picture stays until the new one is decoded, so nothing flickers.
    show() {
      const name = this.places.join("-");
      const frame = this.kept.get(name);
      clearTimeout(this.impatience);
      if (!frame) {
        const waiting = "Still drawing. If the kernel has been restarted, run this cell again.";
        this.impatience = setTimeout(() => this.report(waiting), PATIENCE_MS);
        return;
      }
      this.report(frame.error ? `This picture could not be drawn. ${frame.error}` : "");
      const old = this.querySelector("img");
      if (frame.image && frame.image !== old) {
        for (const kept of ["width", "style"]) frame.image.setAttribute(kept, old.getAttribute(kept));
        old.replaceWith(frame.image);
      }
      this.dataset.showing = name;
    }

    report(problem) {
      this.status.textContent = problem;
      this.classList.toggle("eh-live-stale", Boolean(problem));
    }

    // The wanted frame, then those that one slider can reach from it, nearest first.
    wishes() {
      const here = this.places;
      const reachable = this.source.controls.flatMap(({ texts }, number) =>
        texts.map((_, place) => ({
          places: here.with(number, place),
          distance: Math.abs(place - here[number]) * (number === this.lastMoved ? 1 : 1.5),
        })),
      );
      reachable.sort((a, b) => a.distance - b.distance);
      return reachable.slice(0, MOST_KEPT).map(({ places }) => places);
    }

    // One request at a time, chosen afresh each time, so that a fast drag builds no backlog.
    async fetchFrames() {
      const { source, kept } = this;
      if (!source || this.fetchingFrom === source) return;
      this.fetchingFrom = source;
      while (source === this.source) {
        const wishes = this.wishes().slice(0, this.visible ? MOST_KEPT : 1);
        const places = wishes.find((each) => !kept.has(each.join("-")));
        if (!places) break;
        kept.set(places.join("-"), await load(source, places));
        if (source !== this.source) return;
        if (places.join() === this.places.join()) this.show();
        const needed = new Set(this.wishes().map((each) => each.join("-")));
        for (const name of kept.keys()) {
          if (kept.size > MOST_KEPT && !needed.has(name)) kept.delete(name);
        }
      }
      this.fetchingFrom = null;
    }
  }

  async function load(source, places) {
    try {
      const image = make("img", await source.frame(places));
      await image.decode();
      return { image };
    } catch (error) {
      return { error: error.message };
    }
  }

  function fromFiles({ url, controls, alts }) {
    const frame = (places) => ({ src: `${url}/${places.join("-")}.png`, alt: alts[places.join("-")] });
    return { controls, frame };
  }

  function connect({ model }) {
    const waiting = new Map();
    model.on("msg:custom", ({ id, alt, error }, buffers) => {
      const request = waiting.get(id);
      waiting.delete(id);
      if (error) return request?.reject(new Error(error));
      // A data address is freed with its image, where a blob's would have to be revoked.
      const reader = new FileReader();
      reader.onload = () => request?.resolve({ src: reader.result, alt });
      reader.readAsDataURL(new Blob(buffers, { type: "image/png" }));
    });
    const frame = (places) =>
      new Promise((resolve, reject) => {
        const id = Math.random();
        waiting.set(id, { resolve, reject });
        model.send({ id, places });
      });
    const key = model.get("key");
    kernels.set(key, { controls: model.get("controls"), frame });
    figures.forEach((figure) => figure.attach());
    return () => {
      kernels.delete(key);
      figures.forEach((figure) => figure.attach());
    };
  }

  // JupyterLab and its slides would otherwise take these keys to move between cells.
  const keepKey = (event) => {
    if (SLIDER_KEYS.test(event.key) && event.target.matches?.("eh-live input")) event.stopPropagation();
  };
  addEventListener("keydown", keepKey, true);

  const textContent = `
    eh-live { display: block; max-width: 760px; }
    eh-live img { display: block; }
    eh-live.eh-live-stale img { opacity: 0.3; }
    .eh-live-controls { display: flex; flex-wrap: wrap; gap: 0 1.5em; margin-bottom: 0.3em; }
    .eh-live-controls label { display: flex; flex: 1 1 20em; gap: 0.6em; align-items: center; }
    .eh-live-controls label > :first-child { flex: 0 0 7.5em; }
    .eh-live-controls input { flex: 1; min-width: 0; height: 2em; accent-color: #3e93c4; }
    .eh-live-value { flex: 0 0 3.6em; font-weight: bold; font-variant-numeric: tabular-nums; }
    .eh-live-status { flex: 1 0 100%; font-weight: bold; }`;
  document.head.append(make("style", { textContent }));
  customElements.define("eh-live", LiveFigure);
  return { connect };
})();
