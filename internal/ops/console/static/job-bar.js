// On a job's page in River UI, shows the present state of the job's notice, and links to it.

const bar = document.createElement("aside");
bar.id = "sendonce-bar";
bar.style.cssText = "position:fixed;inset:auto 0 0;z-index:100;padding:4px 20px;background:#3f51c9;color:#fff;font:15px/1.5 system-ui,sans-serif";
const words = document.createElement("span");
const link = document.createElement("a");
link.textContent = "Open the notice";
link.style.cssText = "display:inline-block;padding:11px 0;color:inherit;font-weight:600;text-decoration:underline";
bar.append(words, link);

// A browser refuses a relative address on a page whose own holds a password.
async function read(path) {
  const response = await fetch(location.origin + path, { signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

const shownJob = () => location.pathname.match(/^\/riverui\/jobs\/(\d+)\/?$/)?.[1];

async function refresh(job) {
  const { args } = await read("/riverui/api/jobs/" + job);
  const id = (typeof args === "string" ? JSON.parse(args) : args).notice_id;
  if (!id) return;
  const page = "/notices/" + encodeURIComponent(id);
  const now = await read(page + "/standing").then(({ standing }) => `is now ${standing}`, () => "could not be read just now");
  if (job !== shownJob()) return;
  words.textContent = `The notice ${id} ${now}. This page shows only what its job did at the time. `;
  link.href = page;
  if (!bar.isConnected) document.body.append(bar);
  document.body.style.paddingBottom = bar.offsetHeight + "px";
}

// River UI changes its address without loading a page, and not every browser has an event for that.
let job, readAt = 0;
setInterval(() => {
  if (job !== shownJob()) {
    [job, readAt] = [shownJob(), 0];
    bar.remove();
    document.body.style.paddingBottom = "";
  }
  if (job && !document.hidden && Date.now() - readAt > 2000) {
    readAt = Date.now();
    refresh(job).catch(() => { words.textContent = "The notice could not be read just now. "; });
  }
}, 200);
