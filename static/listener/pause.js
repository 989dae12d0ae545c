// "Pause or stop" leads to another page. Without a connection that would be the browser's error page, so stay here.

const TIMEOUT_MS = 4000;

const link = document.querySelector("#pause");
const notice = document.querySelector("#pause-offline");

link.addEventListener("click", async (event) => {
  event.preventDefault();
  const request = new AbortController();
  setTimeout(() => request.abort(), TIMEOUT_MS);
  const response = await fetch(link.href, { signal: request.signal }).catch(() => null);
  if (response?.status < 500) return location.assign(link.href);
  notice.hidden = false;
  notice.focus();
});

notice.querySelector("button").addEventListener("click", () => {
  notice.hidden = true;
  link.focus();
});
