// Keeps a copy of the page's own files, so that it opens with no network. The page keeps the models itself.

/** The build fills this in. */
declare const PAGE_FILES: string[];

const worker = self as unknown as ServiceWorkerGlobalScope;
const CACHE = `tabula ${worker.registration.scope}`;
const KEPT = [".", "tabula-models.json", ...PAGE_FILES].map((file) => new URL(file, worker.registration.scope).href);
/** With a weak signal a request may hang, so the copy is used after this long. */
const PATIENCE_MILLISECONDS = 1500;

async function keepAll(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(KEPT);
  await worker.skipWaiting();
}

async function fetchAndKeep(url: string, cache: Cache): Promise<Response> {
  const response = await fetch(url, { cache: "no-cache" });
  if (response.ok) {
    await cache.put(url, response.clone());
  }
  return response;
}

async function freshOrKept(url: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(url);
  const fresh = fetchAndKeep(url, cache);
  if (kept === undefined) {
    return fresh;
  }
  const timeout = new Promise<Response>((resolve) => setTimeout(() => resolve(kept), PATIENCE_MILLISECONDS));
  const response = await Promise.race([fresh.catch(() => kept), timeout]);
  return response.ok ? response : kept;
}

worker.addEventListener("install", (event) => event.waitUntil(keepAll()));
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (KEPT.includes(origin + pathname)) {
    event.respondWith(freshOrKept(origin + pathname));
  }
});

export {};
