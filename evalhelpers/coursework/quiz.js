// <eh-quiz> holds plain options that unfold. Given somewhere to keep the answers (a kernel, or the
// browser on the site), it also scores the first choice at each question.
globalThis.ehQuiz ??= (() => {
  const UNANSWERED = "-";
  const PATIENCE_MS = 1500;
  const keepers = new Map();
  const quizzes = new Set();
  // Answers that no keeper has confirmed, which pass to the quiz when its cell is run again.
  const unsaved = new Map();

  class Quiz extends HTMLElement {
    connectedCallback() {
      quizzes.add(this);
      this.onclick = (event) => this.choose(event.target.closest("summary")?.parentElement);
      this.attach();
    }

    disconnectedCallback() {
      quizzes.delete(this);
    }

    get questions() {
      return [...this.querySelectorAll("[data-question]")].map((each) => [...each.querySelectorAll("details")]);
    }

    attach() {
      const keeper = keepers.get(this.dataset.key ?? this.dataset.name);
      if (!keeper || keeper === this.keeper || !this.questions.length) return;
      this.keeper = keeper;
      this.score = Object.assign(document.createElement("span"), { role: "status" });
      this.again = Object.assign(document.createElement("button"), { textContent: "Start again" });
      this.again.onclick = () => {
        this.questions.flat().forEach((option) => (option.open = false));
        this.record("");
        this.questions[0][0].querySelector("summary").focus();
      };
      this.lastElementChild.replaceChildren(this.score, " ", this.again);
      const waiting = unsaved.get(this.dataset.name);
      if (waiting === undefined) this.show(keeper.letters);
      else this.record(waiting);
      this.querySelectorAll("[data-chosen]").forEach((option) => (option.open = true));
    }

    choose(option) {
      const number = this.questions.findIndex((options) => options.includes(option));
      if (this.keeper && this.letters[number] === UNANSWERED) {
        this.record([...this.letters].with(number, option.dataset.letter).join(""));
      }
    }

    async record(letters) {
      const { name } = this.dataset;
      unsaved.set(name, letters);
      this.keeper.letters = letters;
      this.show(letters);
      const warn = (trouble) => unsaved.get(name) === letters && this.show(letters, trouble);
      const waiting = "Not recorded yet: Python is busy, or has been restarted. If so, run this cell again.";
      const impatience = setTimeout(warn, PATIENCE_MS, waiting);
      try {
        const trouble = await this.keeper.save(this.letters);
        warn(trouble ?? (letters && "Saved."));
        if (unsaved.get(name) === letters) unsaved.delete(name);
      } catch {
        warn("Not recorded: run this cell again, and your answers will be kept.");
      }
      clearTimeout(impatience);
    }

    show(letters, trouble) {
      const chosen = this.questions.map((options, number) => {
        for (const option of options) option.toggleAttribute("data-chosen", option.dataset.letter === letters[number]);
        return options.find((option) => option.hasAttribute("data-chosen"));
      });
      this.letters = chosen.map((option) => option?.dataset.letter ?? UNANSWERED).join("");
      const answered = chosen.filter(Boolean);
      const right = answered.filter((option) => option.hasAttribute("data-right")).length;
      const left = chosen.length - answered.length;
      let score = `Finished: ${right} of ${chosen.length} right at the first try.`;
      if (left) score = `${right} of ${answered.length} right so far, with ${left} to go.`;
      if (!answered.length) score = "Choose an answer to each question. Your first choice counts.";
      this.score.textContent = `${score} ${trouble ?? ""}`.trim();
      this.again.hidden = !answered.length;
    }
  }

  // `save(letters)` resolves once they are stored, to a sentence if that went wrong.
  function keep(key, letters, save) {
    keepers.set(key, { letters, save });
    quizzes.forEach((quiz) => quiz.attach());
  }

  function connect({ model }) {
    const waiting = [];
    model.on("msg:custom", ({ trouble }) => waiting.shift()?.(trouble));
    const save = (letters) =>
      new Promise((resolve) => {
        model.send({ letters });
        waiting.push(resolve);
      });
    keep(model.get("key"), model.get("letters"), save);
  }

  // JupyterLab would otherwise take these keys to edit the cell or to scroll.
  const keepKey = (event) => {
    const ours = event.target.matches?.("eh-quiz :is(summary, button)");
    if (ours && ["Enter", " "].includes(event.key) && !event.shiftKey) event.stopPropagation();
  };
  addEventListener("keydown", keepKey, true);

  const textContent = `
    eh-quiz { display: block; }
    eh-quiz summary { cursor: pointer; }
    eh-quiz details { border-left: 4px solid transparent; padding-left: 0.4em; }
    eh-quiz [data-chosen] { border-color: #c94f00; }
    eh-quiz [data-chosen][data-right] { border-color: #00805e; }
    eh-quiz [data-chosen] > summary::after { content: " (your answer)"; font-weight: bold; }
    eh-quiz [role="status"] { font-weight: bold; }`;
  document.head.append(Object.assign(document.createElement("style"), { textContent }));
  customElements.define("eh-quiz", Quiz);
  return { connect, keep };
})();
