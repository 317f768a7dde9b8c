// Each element with data-socket listens there and raises "changed" on itself, for htmx to redraw.
const LONGEST_WAIT = 15000;
const BURST = 60;

function listen(element, failures = 0) {
  const url = new URL(element.dataset.socket, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url);
  let pending;
  let complete = false;

  function announce() {
    pending ??= setTimeout(() => {
      pending = undefined;
      element.dispatchEvent(new Event("changed"));
    }, BURST);
  }

  socket.onopen = () => {
    failures = 0;
    // A socket with no replay cannot tell what happened before it opened.
    if (!url.searchParams.has("after")) announce();
  };
  socket.onmessage = (message) => {
    const detail = JSON.parse(message.data);
    const { id, event } = detail;
    element.dispatchEvent(new CustomEvent("heard", { detail, bubbles: true }));
    if (["connected", "token", "thinking"].includes(event)) return; // Nothing has changed.
    if (id) {
      url.searchParams.set("after", id);
      element.dataset.socket = url.pathname + url.search;
    }
    complete ||= event === "flow_complete";
    announce();
  };
  socket.onclose = () => {
    const wait = Math.min(LONGEST_WAIT, 500 * 2 ** failures) * (0.5 + Math.random());
    if (!complete) setTimeout(listen, wait, element, failures + 1);
  };
}

for (const element of document.querySelectorAll("[data-socket]")) listen(element);

// What has not changed is left alone, so that it keeps a selection or a click in progress.
document.addEventListener("htmx:oobBeforeSwap", (event) => {
  const { target, fragment } = event.detail;
  if (target.innerHTML === fragment.innerHTML) event.preventDefault();
});

// A redraw that the network lost is asked for again.
document.addEventListener("htmx:sendError", ({ target }) => {
  setTimeout(() => target.dispatchEvent(new Event("changed")), LONGEST_WAIT / 3);
});
