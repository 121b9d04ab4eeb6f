// A lesson's exercises, quiz and progress. tools/site_exercises.py writes their HTML.
(() => {
  const MOST_SECONDS = 10;
  const MOST_SECONDS_TO_LOAD = 300;
  const here = document.currentScript.src;
  const site = new URL("..", here);
  const course = globalThis.ehCourse;

  const make = (tag, properties = {}, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  // What the visitor has done. It is read afresh for each change, as lessons may be open in many tabs.

  const KEY = `evalhelpers ${site.pathname}`;
  const NOT_KEPT = "This browser will not store your work, so download your progress before you leave.";
  let work = { done: [], quizzes: {}, answers: {} };
  let trouble;

  function read() {
    try {
      if (!trouble) work = { ...work, ...JSON.parse(localStorage.getItem(KEY)) };
    } catch {
      trouble = NOT_KEPT;
    }
    return work;
  }

  function change(edit) {
    edit(read());
    work.done = [...new Set(work.done)].sort();
    try {
      localStorage.setItem(KEY, JSON.stringify(work));
    } catch {
      trouble = NOT_KEPT;
    }
    showProgress();
  }

  // Python is started by the first answer that needs it, and checks one answer at a time.

  let worker;
  let queue = Promise.resolve();

  function ask(message, seconds, late) {
    let timer;
    return new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(late)), seconds * 1000);
      worker.onmessage = ({ data }) => (data.failure ? reject(new Error(data.failure)) : resolve(data));
      worker.onerror = () => reject(new Error("its script did not arrive"));
      worker.postMessage(message);
    })
      .catch((error) => {
        worker.terminate();
        worker = null;
        throw error;
      })
      .finally(() => clearTimeout(timer));
  }

  async function start() {
    if (site.protocol === "file:") {
      throw new Error(
        "Browsers do not run Python in a page that was opened as a file. In the site's folder, run " +
          "“python -m http.server” and open http://localhost:8000, or use the notebook.",
      );
    }
    const files = {
      runtime: `${site}exercises/${course.runtime}/`,
      course: `${site}exercises/${course.course}`,
    };
    try {
      worker = new Worker(new URL("exercises_worker.js", here), { type: "module" });
      await ask(files, MOST_SECONDS_TO_LOAD, "it took too long");
    } catch (error) {
      throw new Error(
        `Python could not be loaded (${error.message}). Check your connection and press Check again. ` +
          "If that fails, reload the page, or use a newer browser or the notebook.",
      );
    }
  }

  function runPython(task, typed, say) {
    const turn = queue.then(async () => {
      if (!worker) {
        say("Loading Python. The first time, that is a download of 19 MB.");
        await start();
      }
      say("Checking…");
      const late = `It was still running after ${MOST_SECONDS} seconds. Look for a loop that never ends.`;
      return ask({ task, typed }, MOST_SECONDS, late).catch((error) => {
        throw new Error(`Your code was stopped. ${error.message}`);
      });
    });
    queue = turn.catch(() => {});
    return turn;
  }

  // Exercises

  function setUp(exercise) {
    const { name, task } = exercise.dataset;
    const feedback = exercise.querySelector(".feedback");
    const field = exercise.querySelector("textarea, input[type=text]");
    const radios = [...exercise.querySelectorAll("[type=radio]")];
    const chosen = () => radios.find((radio) => radio.checked);
    const typed = () => (field ?? chosen())?.value;
    const say = (text) => feedback.replaceChildren(make("p", {}, text));
    const fit = () => field?.matches("textarea") && (field.rows = Math.max(4, field.value.split("\n").length + 1));
    let busy = false;

    function show({ html, printed }) {
      feedback.innerHTML = html;
      if (printed) feedback.prepend(make("pre", {}, printed));
    }

    async function check() {
      const answer = typed();
      if (busy) return;
      if (!answer?.trim()) return say(field ? "Type your answer first." : "Choose an option first.");
      busy = true;
      try {
        const result = field ? await runPython(task, answer, say) : JSON.parse(chosen().dataset.result);
        // A verdict is never shown beside an answer that has changed since.
        const current = answer === typed();
        change(({ answers, done }) => {
          if (current) answers[name] = { typed: answer, result };
          if (result.right) done.push(name);
        });
        if (current) show(result);
        else say("Your answer has changed. Press Check again.");
        if (trouble) feedback.append(make("p", {}, trouble));
      } catch (error) {
        say(error.message);
      }
      busy = false;
    }

    const kept = read().answers[name];
    if (kept && field) field.value = kept.typed;
    radios.forEach((radio) => (radio.checked = radio.value === kept?.typed));
    if (kept?.result) show(kept.result);
    fit();

    exercise.querySelector(".check").onclick = check;
    exercise.oninput = () => {
      fit();
      // Feedback on code stays, dimmed, to be read while mending it.
      if (field) feedback.querySelector("div")?.classList.add("earlier");
      else feedback.replaceChildren();
      change(({ answers }) => (answers[name] = { typed: typed() }));
    };
    exercise.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || !event.target.matches("input, textarea")) return;
      event.preventDefault();
      if (event.target.matches("input") || event.shiftKey || event.ctrlKey || event.metaKey) return check();
      // A new line keeps its indent. Tab is left to move the focus.
      const line = field.value.slice(0, field.selectionStart).split("\n").at(-1);
      const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
      document.execCommand("insertText", false, `\n${indent}`); // Unlike setting the value, it can be undone.
    };
  }

  // Progress

  function counts({ name, exercises, quiz, right }) {
    const letters = [...(work.quizzes[name] ?? "")];
    const answered = letters.filter((letter) => letter !== "-").length;
    const score = letters.filter((letter, number) => letter === right[number]).length;
    return [
      `${exercises.filter((each) => work.done.includes(each)).length} of ${exercises.length}`,
      right.length ? (work.done.includes(quiz) ? "done" : "to do") : "",
      answered ? `${score} of ${answered}` : "",
    ];
  }

  function showProgress() {
    const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
    for (const panel of document.querySelectorAll("eh-progress")) {
      const lessons = course.lessons.filter(({ number }) => number === Number(panel.dataset.lesson ?? number));
      const rows = lessons.map((each) => row("td", [`${each.number}. ${each.name.replaceAll("-", " ")}`, ...counts(each)]));
      panel.querySelector("table").replaceChildren(row("th", ["lesson", "exercises", "quiz", "score"]), ...rows);
    }
  }

  function download() {
    const { done, quizzes } = read();
    const text = JSON.stringify({ version: course.version, done, quizzes }, null, 1);
    make("a", { href: `data:application/json,${encodeURIComponent(text)}`, download: course.file }).click();
  }

  async function addFile(file) {
    try {
      const { version, done, quizzes } = JSON.parse(await file.text());
      if (version > course.version) return `${file.name} comes from a newer course than this site.`;
      const names = done.filter((name) => typeof name === "string");
      const letters = Object.entries(quizzes ?? {}).filter(([, each]) => typeof each === "string");
      change((kept) => {
        kept.done.push(...names);
        for (const [name, each] of letters) kept.quizzes[name] ||= each;
      });
      keepQuizzes();
      return `Added what ${file.name} records.`;
    } catch {
      return `${file.name} is not a progress file. Look for ${course.file} beside the notebooks.`;
    }
  }

  function setUpProgress(panel) {
    const status = make("p", { role: "status" });
    const picker = make("input", { type: "file", accept: ".json", hidden: true });
    picker.onchange = async () => {
      status.textContent = await addFile(picker.files[0]);
      picker.value = "";
    };
    panel.append(
      make("table"),
      make("p", {}, "Your work is kept in this browser. To carry on in the notebooks, put the downloaded " +
        "file in their folder. If there is one there already, add it here first, so that nothing is lost."),
      make("button", { onclick: download }, "Download progress"),
      make("button", { onclick: () => picker.click() }, "Add a progress file"),
      picker,
      status,
    );
  }

  function keepQuizzes() {
    for (const { name, quiz, right } of course.lessons) {
      globalThis.ehQuiz.keep(name, read().quizzes[name] ?? "", async (letters) => {
        change(({ quizzes, done }) => {
          quizzes[name] = letters;
          if (letters.replaceAll("-", "").length === right.length) done.push(quiz);
        });
        return trouble;
      });
    }
  }

  document.querySelectorAll("eh-exercise:has(.check)").forEach(setUp);
  document.querySelectorAll("eh-progress").forEach(setUpProgress);
  keepQuizzes();
  showProgress();
  addEventListener("storage", () => showProgress(read()));
})();
