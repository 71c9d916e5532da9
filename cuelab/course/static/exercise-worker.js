// Runs in a worker, where it is sent as text: a page on disk may not start a worker from a file.
"use strict";
(window.cuelab ??= {}).pythonWorker = () => {
  // Never requested: `fetch` is answered from the files that the page sends.
  const HOME = "file:///python/";
  let run;

  async function unpack(parts) {
    const pieces = parts.map((part) => {
      const text = atob(part);
      const bytes = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
      return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    });
    const buffers = await Promise.all(pieces);
    const whole = new Uint8Array(buffers.reduce((size, buffer) => size + buffer.byteLength, 0));
    buffers.reduce((at, buffer) => (whole.set(new Uint8Array(buffer), at), at + buffer.byteLength), 0);
    return whole;
  }

  async function start({ files, exercises }) {
    const read = (name) => unpack(files[name]);
    const load = async (name) =>
      import(`data:text/javascript;charset=utf-8,${encodeURIComponent(new TextDecoder().decode(await read(name)))}`);
    self.fetch = async (address) => {
      const name = `${address}`.slice(HOME.length);
      if (!Object.hasOwn(files, name)) throw new TypeError("The page's Python has no network.");
      const type = name.endsWith(".wasm") ? "application/wasm" : "application/octet-stream";
      return new Response(await read(name), { headers: { "Content-Type": type } });
    };
    const [{ loadPyodide }, core] = await Promise.all([load("pyodide.mjs"), load("pyodide.asm.mjs")]);
    const pyodide = await new Promise((resolve, reject) => {
      // If its WebAssembly will not start, Pyodide only warns, and then waits for ever.
      console.warn = (problem) => problem instanceof Error && reject(problem);
      loadPyodide({ indexURL: HOME, createPyodideModule: core.default }).then(resolve, reject);
    });
    const wheel = Object.keys(files).find((name) => name.endsWith(".whl"));
    await pyodide.loadPackage(HOME + wheel, { messageCallback() {} });
    pyodide.unpackArchive(await read("cuelab.zip"), "zip");
    const running = pyodide.pyimport("cuelab.exercises.page.running");
    running.prepare(JSON.stringify(exercises));
    run = running.run;
    return {};
  }

  const answer = (request) => JSON.parse(run(JSON.stringify(request), (printed) => postMessage({ printed })));

  self.onmessage = async ({ data }) => {
    // WebKitGTK sometimes leaves an idle worker asleep when its WebAssembly has compiled. A timer wakes it.
    const alarm = setInterval(() => {}, 100);
    try {
      postMessage({ done: data.files ? await start(data) : answer(data) });
    } catch (error) {
      postMessage({ failed: `${error?.message ?? error}` });
    }
    clearInterval(alarm);
  };
};
