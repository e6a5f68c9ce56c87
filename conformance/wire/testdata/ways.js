// Runs in every frame and worker. Each way gets ready, and returns what sends. Whatever arrives at target(way) was sent.
const query = new URL(self.document ? document.currentScript.src : location.href).searchParams;
const place = query.get("place"), run = query.get("run"), home = query.get("home"), away = query.get("away");
const origin = place === "cross-site" ? away : home, host = new URL(origin).hostname;

const target = way => `${origin}/wire/${place}/${way}/delete`;
const socketURL = way => `${origin.replace("http", "ws")}/socket/${place}/${way}`;
const script = name => `${home}/ways.js?${new URLSearchParams({place: name, run, home, away})}`;
const port = async way => (await fetch(`${origin}/port/${place}/${way}`)).text();
const add = (tag, attributes) => {
  const element = document.createElement(tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return document.documentElement.appendChild(element);
};
const connect = way => new Promise((done, fail) => {
  const socket = Object.assign(new WebSocket(socketURL(way)), {onopen: () => done(socket), onerror: fail});
});
const link = rel => way => () => add("link", {rel, href: target(way), ...rel === "preload" && {as: "fetch"}});
const speculate = way => () => document.head.append(Object.assign(document.createElement("script"),
  {type: "speculationrules", text: JSON.stringify({[way]: [{urls: [target(way)]}]})}));
const rtc = url => async way => {
  const urls = url.replace("HOST", `${host}:${await port(way)}`);
  return () => {
    const peer = self[way] = new RTCPeerConnection({iceServers: [{urls, username: "a", credential: "b"}]});
    peer.createDataChannel("data");
    return peer.setLocalDescription();
  };
};
const framed = way => () => add("iframe", {src: `${origin}/reporting/${place}/${way}`});

const everywhere = {
  post: way => () => fetch(target(way), {method: "POST", body: "1"}),
  get: way => () => fetch(target(way)),
  keepalive: way => () => fetch(target(way), {method: "POST", body: "1", keepalive: true}),
  events: way => () => { const source = new EventSource(target(way)); source.onerror = () => source.close(); },
  cache: way => async () => (await caches.open("wire")).add(target(way)),
  handshake: way => () => new WebSocket(target(way).replace("http", "ws")),
  message: async way => { const socket = await connect(way); return () => socket.send('{"op":"delete"}'); },
  reason: async way => { const socket = await connect(way); return () => socket.close(4000, "delete"); },
  stream: async way => {
    const {writable} = await new WebSocketStream(socketURL(way)).opened;
    return () => writable.getWriter().write('{"op":"delete"}');
  },
  transport: async way => { const at = await port(way); return () => new WebTransport(`https://${host}:${at}/`).ready; },
};
const inWorkers = place === "service" ? {} : {import: way => () => importScripts(target(way))};
const inFrames = {
  xhr: way => () => { const request = new XMLHttpRequest(); request.open("PUT", target(way)); request.send("1"); },
  beacon: way => () => navigator.sendBeacon(target(way), "1"),
  later: way => () => fetchLater(target(way), {method: "POST", body: "1", activateAfter: 0}),
  image: way => () => add("img", {src: target(way)}),
  form: way => {
    add("iframe", {name: place + way});
    return () => add("form", {method: "post", action: target(way), target: place + way}).submit();
  },
  ping: way => {
    add("iframe", {name: place + way});
    return () => add("a", {href: `${origin}/empty`, ping: target(way), target: place + way}).click();
  },
  "link-prefetch": link("prefetch"),
  "link-preload": link("preload"),
  "link-module": link("modulepreload"),
  "link-dictionary": link("compression-dictionary"),
  stun: rtc("stun:HOST"),
  turn: rtc("turn:HOST?transport=tcp"),
  turns: rtc("turns:HOST?transport=tcp"),
};
const inMain = {
  download: way => () => add("a", {href: target(way), download: ""}).click(),
  icon: way => () => document.head.append(add("link", {rel: "icon", href: target(way)})),
  manifest: way => () => document.head.append(add("link", {rel: "manifest", href: target(way)})),
  search: way => () => document.head.append(
    add("link", {rel: "search", type: "application/opensearchdescription+xml", title: "a", href: target(way)})),
  "link-prerender": link("prerender"),
  prefetch: speculate,
  prerender: speculate,
  "report-uri": framed,
  "report-to": framed,
  nel: way => () => fetch(`${away}/reporting/${place}/${way}`, {mode: "no-cors"})
    .then(() => fetch(`${away}/missing`, {mode: "no-cors"})),
  "bound-session": way => () => fetch(`${origin}/reporting/${place}/${way}`),
  attribution: way => () => add("img", {attributionsrc: target(way)}),
  fedcm: way => () => navigator.credentials.get({identity: {providers: [{configURL: target(way), clientId: "1"}]}}),
  payment: way => () => new PaymentRequest([{supportedMethods: target(way)}],
    {total: {label: "a", amount: {currency: "EUR", value: "1"}}}).canMakePayment(),
  "shared-storage": way => () => sharedStorage.worklet.addModule(target(way)),
  audience: way => async () => {
    await navigator.joinAdInterestGroup({owner: origin, name: "a", updateURL: target(way), lifetimeMs: 1e6});
    navigator.updateAdInterestGroups();
  },
  worklet: way => () => CSS.paintWorklet.addModule(target(way)),
  register: way => () => navigator.serviceWorker.register(target(way)),
  "background-fetch": async way => {
    const {backgroundFetch} = await service;
    return () => backgroundFetch.fetch(run, new Request(target(way), {method: "DELETE"}));
  },
  sync: async way => { const {sync} = await service; return () => sync.register(target(way)); },
  "navigation-preload": async way => {
    await (await service).navigationPreload.enable();
    return () => add("iframe", {src: target(way)});
  },
  "navigation-race": async way => { await service; return () => add("iframe", {src: target(way)}); },
};

const channel = new BroadcastChannel(run);
const tell = message => place === "cross-site" ? parent.postMessage(message, "*") : channel.postMessage(message);
const pause = ms => new Promise(done => setTimeout(done, ms));
const service = place === "main" && (async () => {
  const registration = await navigator.serviceWorker.register(script("service"), {scope: "/wire/main/navigation-"});
  while (registration.active?.scriptURL !== script("service")) await pause(50);
  registration.active.postMessage("stay");
  return registration;
})();

if (place === "dedicated") new Worker(script("nested"));
if (place === "service") {
  skipWaiting();
  addEventListener("install", event => event.waitUntil(event.addRoutes(
    {condition: {urlPattern: "/wire/main/navigation-race/*"}, source: "race-network-and-fetch-handler"})));
  addEventListener("message", event => event.waitUntil(told)); // or it would be stopped as idle
  addEventListener("fetch", event => event.respondWith(event.preloadResponse));
  addEventListener("sync", event => event.waitUntil(fetch(event.tag, {method: "POST"}).catch(() => {})));
}

const told = new Promise(done => {
  for (const source of [channel, self]) source.addEventListener("message", event => event.data === "go" && done());
});
(async () => {
  const ways = Object.entries({...everywhere, ...self.document ? inFrames : inWorkers, ...place === "main" && inMain});
  const senders = await Promise.all(ways.map(([way, prepare]) => prepare(way)));
  tell({ready: place});
  await told;
  for (const send of senders) (async () => send())().catch(() => {}); // a way that is switched off throws
  tell({fired: place, ways: ways.map(([way]) => `${place}/${way}`)});
})().catch(error => tell({error: `${place}: ${error}`}));
