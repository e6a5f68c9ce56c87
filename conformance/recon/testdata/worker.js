fetch(new URLSearchParams(location.search).get('get')).catch(() => {}).then(() => self.postMessage?.('done'));
