const given = new URLSearchParams(location.search);
fetch(given.get('get'), {method: given.get('method') ?? 'GET'}).catch(() => {}).then(() => postMessage('done'));
