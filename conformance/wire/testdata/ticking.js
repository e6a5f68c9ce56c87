const socket = new WebSocket(`${origin.replace("http", "ws")}/socket/${location.search.slice(1)}/heartbeat`);
socket.onopen = () => setInterval(() => socket.send("ping"), 50);
