// Injected before the page's own scripts. Reports pending timers, frames and requests, and captures the DOM.
(() => {
  const SHORT_TIMER_MS = 3000;
  const LONG_TIMER_MS = 6000;
  const MAX_TIMER_DEPTH = 5; // deeper nesting indicates an animation or polling
  const MIN_CONTENT_CHARACTERS = 40;
  const getTime = performance.now.bind(performance);
  const timers = new Map();
  const frames = new Map();
  let currentDepth = 0;
  let pendingRequestCount = 0;
  let timerCount = 0;
  let frameCount = 0;
  let isCleared = false;

  const schedulingApis = [
    ["setTimeout", "clearTimeout", timers],
    ["setInterval", "clearInterval", timers],
    ["requestAnimationFrame", "cancelAnimationFrame", frames], // React Helmet sets the title in one
  ];
  for (const [setterName, clearerName, pending] of schedulingApis) {
    const [nativeSet, nativeClear] = [window[setterName], window[clearerName]];
    window[setterName] = (callback, delay, ...rest) => {
      if (typeof callback !== "function") return nativeSet(callback, delay, ...rest);
      const depth = currentDepth + 1;
      const id = nativeSet(function (...args) {
        if (isCleared) return undefined;
        pending.delete(id);
        if (pending === timers) timerCount += 1;
        else frameCount += 1;
        currentDepth = depth;
        try {
          return callback.apply(this, args);
        } finally {
          currentDepth = 0;
        }
      }, delay, ...rest);
      const delayMs = Number(delay) || 0;
      if (depth <= MAX_TIMER_DEPTH) pending.set(id, { delayMs, dueTime: getTime() + delayMs });
      return id;
    };
    window[clearerName] = (id) => {
      pending.delete(id);
      nativeClear(id);
    };
  }

  // Count requests here, because the crawler's route handler sees each one only after a delay.
  const recordRequestEnd = () => (pendingRequestCount -= 1);
  const [nativeFetch, nativeSend] = [window.fetch, XMLHttpRequest.prototype.send];
  window.fetch = (...args) => {
    pendingRequestCount += 1;
    return nativeFetch(...args).finally(recordRequestEnd);
  };
  XMLHttpRequest.prototype.send = function (...args) {
    nativeSend.apply(this, args);
    if (this.readyState === XMLHttpRequest.DONE) return;
    pendingRequestCount += 1;
    this.addEventListener("loadend", recordRequestEnd, { once: true });
  };

  window.open = () => null;

  // Links and text in a shadow root are not in the document's query results or its outerHTML.
  const findShadowRoots = (root) =>
    Array.from(root.querySelectorAll("*")).flatMap(({ shadowRoot }) =>
      shadowRoot ? [shadowRoot, ...findShadowRoots(shadowRoot)] : []);

  const takeSnapshot = () => {
    const shadowRoots = findShadowRoots(document);
    const queryAll = (selector) =>
      [document, ...shadowRoots].flatMap((root) => Array.from(root.querySelectorAll(selector)));
    const getVisibleText = (elements) =>
      elements.map((element) => (element?.checkVisibility() && element.innerText?.trim()) || "").join("");
    const links = queryAll("a[href], area[href]").map((link) => link.getAttribute("href"));
    const text = getVisibleText([document.body, ...shadowRoots.flatMap((root) => Array.from(root.children))]);
    const pendingTimers = Array.from(timers.values());
    const minDelayMs = Math.min(...pendingTimers.map((timer) => timer.delayMs));
    const isLoading = document.readyState !== "complete"; // deferred and module scripts run while it is "interactive"
    return {
      title: document.title,
      signature: `${location.href} ${document.title} ${links.join(" ")}`,
      has_text: text.length - getVisibleText(queryAll("header, nav, footer")).length >= MIN_CONTENT_CHARACTERS,
      has_heading_or_link: queryAll("h1, h2, main a").length > 0,
      is_loading: isLoading,
      is_busy: minDelayMs <= SHORT_TIMER_MS || frames.size > 0 || pendingRequestCount > 0 || isLoading,
      has_long_timer: minDelayMs <= LONG_TIMER_MS,
      has_overdue_timer: pendingTimers.some((timer) => timer.dueTime <= getTime()),
      has_pending_frame: frames.size > 0,
      timer_count: timerCount,
      frame_count: frameCount,
    };
  };

  // A hash route occupies the fragment, so a link to a heading has a parameter instead: #/install?id=requirements.
  const parseHeadingAnchor = (url) => {
    const [, routeUrl, name, value] = /^([^#]*#!?\/.*)[?&]([^=&?]+)=([^&]+)$/.exec(url) ?? [];
    const heading = value && document.getElementById(new URLSearchParams(`id=${value}`).get("id"));
    return heading?.matches("h1, h2, h3, h4, h5, h6") ? { routeUrl, name, heading } : null;
  };

  // A parameter can also select an item. It names a heading only if the page at such a URL has the heading's
  // permalink, or links other headings of its own in the same way. Later pages' links then need no request.
  const removeHeadingAnchors = (parameterNames) => {
    const current = parseHeadingAnchor(location.href);
    const routeUrl = current?.routeUrl ?? location.href;
    const anchors = Array.from(document.querySelectorAll("a[href]"))
      .map((link) => ({ link, ...parseHeadingAnchor(link.href) }))
      .filter((anchor) => anchor.routeUrl === routeUrl);
    const isEvidence = ({ link, name, heading }) =>
      name === current.name && (heading !== current.heading || heading.contains(link));
    if (current && !anchors.some(isEvidence)) return location.href;
    if (current) parameterNames.add(current.name);
    for (const { link, name } of anchors) if (parameterNames.has(name)) link.href = routeUrl;
    return routeUrl;
  };

  const capture = (knownAnchorParameters) => {
    const anchorParameters = new Set(knownAnchorParameters);
    const url = removeHeadingAnchors(anchorParameters);
    const shadowHtml = findShadowRoots(document).map((root) => root.innerHTML);
    const htmlFragments = [document.documentElement?.outerHTML, ...shadowHtml];
    return [url, htmlFragments.join(""), Array.from(anchorParameters)];
  };

  // Suppress unload handlers after clearState(), since they could write state that the tab's next page would read.
  for (const eventName of ["beforeunload", "visibilitychange", "pagehide", "unload"]) {
    addEventListener(eventName, (event) => isCleared && event.stopImmediatePropagation(), true);
  }
  const hasStorage = window.origin !== "null"; // a sandboxed page has none
  const clearState = () => {
    isCleared = true;
    window.name = "";
    if (hasStorage) for (const storage of [localStorage, sessionStorage]) storage.clear();
    return location.origin;
  };

  Object.defineProperty(window, "__titlecrawl", { value: { takeSnapshot, capture, clearState } });
})();
