// <eh-live> holds a plain picture. Given a source of frames (a kernel, or files on the site), it
// adds sliders. It only fetches and swaps pictures: every frame is drawn in Python.
globalThis.ehLive ??= (() => {
  const MOST_KEPT = 48;
  const RETRY_MS = 1000;
  const SLIDER_KEYS = /^(Arrow|Home|End|Page)/;
  const kernels = new Map();
  const figures = new Set();

  const make = (tag, properties = {}, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const nameOf = (places) => places.join("-");
  const showAll = () => figures.forEach((figure) => figure.source && figure.show());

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
      this.saved ??= this.querySelector("img");
      const source = this.dataset.frames
        ? (this.source ?? fromFiles(JSON.parse(this.dataset.frames)))
        : kernels.get(this.dataset.key);
      if (source !== this.source) this.startOver(source);
      else if (source) this.show();
      // Frames are drawn ahead only for a figure that someone is looking at.
      this.watcher ??= new IntersectionObserver((changes) => {
        this.visible = changes.at(-1).isIntersecting;
        this.fetchFrames();
      });
      this.watcher.disconnect();
      this.watcher.observe(this);
    }

    // Back to the saved picture: with sliders at their start, or else with "Run this cell".
    startOver(source) {
      Object.assign(this, { source, kept: new Map(), asked: new Set() });
      this.panel?.remove();
      this.put(this.saved);
      this.classList.remove("eh-live-stale");
      delete this.dataset.showing;
      this.querySelector("p")?.toggleAttribute("hidden", Boolean(source));
      if (!source) return;
      this.addSliders();
      this.kept.set(nameOf(this.places), { image: this.saved });
      this.show();
    }

    addSliders() {
      this.status = make("div", { className: "eh-live-status", role: "status" });
      this.panel = make("div", { className: "eh-live-controls" });
      this.sliders = this.source.controls.map(({ label, texts, start }, number) => {
        // After Back, a browser would otherwise move the slider to its last place, with no event.
        const slider = make("input", { type: "range", autocomplete: "off", ariaLabel: label });
        const value = make("span", { className: "eh-live-value", ariaHidden: "true" });
        const describe = () => (value.textContent = slider.ariaValueText = texts[slider.value]);
        let last = start;
        slider.max = texts.length - 1;
        slider.value = start;
        describe();
        slider.addEventListener("input", () => {
          describe();
          this.moving = { number, direction: Math.sign(slider.value - last) };
          last = Number(slider.value);
          // Whatever went wrong here before may have passed.
          if (this.kept.get(nameOf(this.places))?.error) this.kept.delete(nameOf(this.places));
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

    // The old picture stays, faded, until the new one is decoded.
    show() {
      const name = nameOf(this.places);
      const { image, error } = this.kept.get(name) ?? {};
      const problem = image ? "" : (error ?? this.source.delay());
      if (problem !== this.status.textContent) this.status.textContent = problem;
      this.classList.toggle("eh-live-stale", !image);
      if (!image) return;
      this.put(image);
      this.dataset.showing = name;
    }

    put(image) {
      const old = this.querySelector("img");
      this.dataset.alt = image.alt;
      if (image === old) return;
      for (const kept of ["width", "style"]) image.setAttribute(kept, old.getAttribute(kept));
      old.replaceWith(image);
    }

    // The wanted frame, then those that one slider can reach from it, likeliest first.
    wishes() {
      const here = this.places;
      const reachable = this.source.controls.flatMap(({ texts }, number) =>
        texts.map((_, place) => {
          const steps = place - here[number];
          const onward = number === this.moving?.number && steps * this.moving.direction > 0;
          const distance = Math.abs(steps) / (onward ? 3 : 1);
          return { places: here.with(number, place), distance };
        }),
      );
      reachable.sort((a, b) => a.distance - b.distance);
      return reachable.slice(0, MOST_KEPT).map(({ places }) => places);
    }

    // Few requests at a time, chosen afresh each time, so that a fast drag builds no backlog.
    fetchFrames() {
      if (!this.source) return;
      for (const places of this.wishes().slice(0, this.visible ? MOST_KEPT : 1)) {
        if (this.asked.size >= this.source.atOnce) return;
        if (!this.kept.has(nameOf(places)) && !this.asked.has(nameOf(places))) this.fetch(places);
      }
    }

    async fetch(places) {
      const { source, kept, asked } = this;
      asked.add(nameOf(places));
      const frame = await source.frame(places);
      asked.delete(nameOf(places));
      if (source !== this.source) return;
      if (frame) kept.set(nameOf(places), frame);
      const needed = new Set(this.wishes().map(nameOf));
      for (const name of kept.keys()) {
        if (kept.size > MOST_KEPT && !needed.has(name)) kept.delete(name);
      }
      this.show();
      this.fetchFrames();
    }
  }

  async function decoded(src, alt) {
    const image = make("img", { src, alt });
    await image.decode();
    return { image };
  }

  // A source has `controls`, `atOnce`, `delay()`, which says why a frame is late, and
  // `frame(places)`, which gives {image}, {error}, or nothing if it is worth asking again.
  function fromFiles({ url, controls, alts }) {
    let failing = false;
    async function frame(places) {
      const name = nameOf(places);
      const loaded = await decoded(`${url}/${name}.webp`, alts[name]).catch(() => undefined);
      failing = !loaded;
      showAll();
      return loaded ?? new Promise((later) => setTimeout(later, RETRY_MS));
    }
    const delay = () => (failing ? "This picture did not load. Trying again…" : "Loading…");
    return { controls, atOnce: 4, delay, frame };
  }

  function connect({ model }) {
    const key = model.get("key");
    const kernel = model.widget_manager?.kernel; // Only Jupyter's own front ends give it.
    const waiting = new Map();
    let drawing = false;

    const offline = () => kernel && kernel.connectionStatus !== "connected";
    const busy = () => kernel?.status === "busy";
    function delay() {
      if (offline()) return "The connection to the kernel is lost. Trying again…";
      if (busy() && !drawing) return "Waiting for the kernel, which is running a cell.";
      if ([...waiting.values()].every(({ tries }) => tries < 4)) return "Drawing…";
      return "The kernel does not answer. If it has been restarted, run this cell again.";
    }

    // An interrupt or a dropped connection loses a request, so it is repeated until it is answered.
    function frame(places) {
      const request = { tries: 0 };
      const ask = () => {
        request.tries += 1;
        model.send({ places });
      };
      const timer = setInterval(() => {
        if (!busy() && !offline()) ask();
        showAll();
      }, RETRY_MS);
      waiting.set(nameOf(places), request);
      return new Promise((resolve) => {
        request.answer = resolve;
        ask();
      })
        .catch(hangUp)
        .finally(() => {
          clearInterval(timer);
          waiting.delete(nameOf(places));
        });
    }

    model.on("msg:custom", ({ places, src, alt, error }) => {
      const answer = waiting.get(nameOf(places))?.answer;
      if (error) return answer?.({ error: `This picture could not be drawn. ${error}` });
      decoded(src, alt).then(answer, () => {});
    });

    function hear(_, { header, parent_header }) {
      if (header.msg_type !== "status") return;
      drawing = parent_header.msg_type === "comm_msg";
      showAll();
    }
    const checkAlive = (_, status) => /restarting|dead/.test(status) && hangUp();
    const signals = [
      [kernel?.iopubMessage, hear],
      [kernel?.connectionStatusChanged, () => showAll()],
      [kernel?.statusChanged, checkAlive],
      [kernel?.disposed, hangUp],
    ];

    function hangUp() {
      for (const [signal, listener] of signals) signal?.disconnect(listener);
      // A notebook that is opened again may already have a new line under this key.
      if (kernels.get(key) === source) kernels.delete(key);
      figures.forEach((figure) => figure.attach());
      waiting.forEach(({ answer }) => answer());
    }

    const source = { controls: model.get("controls"), atOnce: 1, delay, frame };
    for (const [signal, listener] of signals) signal?.connect(listener);
    kernels.set(key, source);
    figures.forEach((figure) => figure.attach());
    return hangUp;
  }

  // JupyterLab would otherwise take these keys to move between cells.
  const keepKey = (event) => {
    const onSlider = event.target.matches?.("eh-live[data-key] input");
    if (onSlider && SLIDER_KEYS.test(event.key)) event.stopPropagation();
  };
  addEventListener("keydown", keepKey, true);

  // The fading waits a tenth of a second, so that a frame which comes promptly does not flicker.
  const textContent = `
    eh-live { display: block; max-width: 760px; }
    eh-live img { display: block; }
    eh-live.eh-live-stale img { opacity: 0.25; transition: opacity 0s 0.1s; }
    .eh-live-controls { position: relative; z-index: 1; display: flex; flex-wrap: wrap; gap: 0 1.5em; margin-bottom: 0.3em; }
    .eh-live-controls label { display: flex; flex: 1 1 20em; gap: 0.6em; align-items: center; }
    .eh-live-controls label > :first-child { flex: 0 0 7.5em; }
    .eh-live-controls input { flex: 1; min-width: 0; height: 2em; accent-color: #3e93c4; }
    .eh-live-value { flex: 0 0 3.6em; font-weight: bold; font-variant-numeric: tabular-nums; }
    .eh-live-status { position: absolute; top: calc(100% + 4em); inset-inline: 1em; width: fit-content; margin: auto; opacity: 0; }
    .eh-live-stale .eh-live-status { padding: 0.4em 0.9em; border-radius: 0.3em; background: #222; color: #fff; opacity: 1; transition: opacity 0s 0.1s; }`;
  document.head.append(make("style", { textContent }));
  customElements.define("eh-live", LiveFigure);
  return { connect };
})();
