const offline = document.getElementById("offline");

// Changes only what differs, so that selected text and the scroll position stay.
function update(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const {name, value} of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const children = [...fresh.childNodes];
  while (old.childNodes.length > children.length) old.lastChild.remove();
  children.forEach((child, index) => (old.childNodes[index] ? update(old.childNodes[index], child) : old.append(child)));
}

// Resolves to nothing, and says why, if the dashboard gives no page.
async function load(address, options, consequence) {
  let problem = "The dashboard is not answering";
  try {
    const reply = await fetch(address, {...options, signal: AbortSignal.timeout(14000)});
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    offline.hidden = !!page.querySelector("main");
    if (offline.hidden) return {page, next: reply.redirected && reply.url};
    if (reply.status === 403) problem = "The dashboard has been started again, at the new address that it printed";
  } catch {
    offline.hidden = false;
  }
  offline.textContent = `${problem}, so ${consequence}.`;
}

async function refresh() {
  const loaded = await load(location.href, {}, "this page is out of date");
  const fresh = loaded?.page.getElementById("live");
  const focused = document.activeElement.closest("#live a")?.href;
  if (fresh) update(document.getElementById("live"), fresh);
  // Rows change places, and the focus must stay with its workload.
  if (focused && document.activeElement.href !== focused)
    [...document.querySelectorAll("#live a")].find((link) => link.href === focused)?.focus({preventScroll: true});
}

async function keepFresh() {
  while (document.getElementById("live")) {
    await new Promise((wake) => setTimeout(wake, document.querySelector("[aria-busy]") ? 500 : 5000));
    await refresh();
  }
}
keepFresh();

// A form is sent in place, so that it leaves no page in the history that Back could not open.
document.addEventListener("submit", async (event) => {
  const {target: form, submitter: button} = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  const label = button.textContent;
  form.ariaBusy = "true";
  button.textContent = "Working…";
  const body = new URLSearchParams(new FormData(form, button));
  const loaded = await load(form.getAttribute("action"), {method: "POST", body}, "nothing is known to have been done");
  form.ariaBusy = null;
  button.textContent = label;
  if (!loaded) return offline.scrollIntoView();
  if (loaded.next) return location.assign(loaded.next);
  document.querySelector("main").replaceWith(loaded.page.querySelector("main"));
  (document.querySelector("[aria-invalid]") ?? document.querySelector("[tabindex]"))?.focus();
});

document.addEventListener("input", () => document.getElementById("preview")?.remove());
