addEventListener('install', (event) => event.waitUntil(fetch('/api/from-service-worker')));
addEventListener('activate', (event) => event.waitUntil(clients.claim()));
addEventListener('fetch', (event) => event.respondWith(fetch(event.request)));
