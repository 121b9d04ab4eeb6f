// Python, off the page's thread. The first message says where its files are, and each later one
// is an answer to check.
async function download(url) {
  const reply = await fetch(url);
  if (!reply.ok) throw new Error(`${url.split("/").at(-1)}: ${reply.status}`);
  return reply.arrayBuffer();
}

async function load({ runtime, course }) {
  // Pyodide waits for ever if its own download of the .wasm fails, so that is tried here first.
  const wanted = [`${runtime}numpy.zip`, course, `${runtime}pyodide.asm.wasm`, `${runtime}python_stdlib.zip`];
  const [numpy, ours] = await Promise.all(wanted.map(download));
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const python = await loadPyodide({ indexURL: runtime });
  for (const archive of [numpy, ours]) python.unpackArchive(archive, "zip");
  return python.pyimport("tools.browser_checker").check;
}

let check;
onmessage = async ({ data }) => {
  try {
    if (check) return postMessage(JSON.parse(check(data.task, data.typed)));
    check = await load(data);
    postMessage({});
  } catch (error) {
    postMessage({ failure: String(error.message ?? error).trim().split("\n").at(-1) });
  }
};
