package abi

import "airlock/shared/policy"

// ModuleProxyScript is the separate module that runs a proxy script. Its turns take a [ScriptRequest].
const ModuleProxyScript = "pac"

// ByScript is the [GetRequest.Proxy] that leaves the way to the host's proxy script.
const ByScript = -1

// Route is how a request went where a proxy script chose, which only the host can know.
type Route struct {
	// Proxy is the proxy's URL without any login, or empty for a direct connection.
	Proxy     string           `msgpack:"proxy,omitempty"`
	Guarantee policy.Guarantee `msgpack:"guarantee"`
	// FakeIP is absent where nothing was looked up.
	FakeIP *bool `msgpack:"fakeIp,omitempty"`
	// Note says what failed before this route was taken.
	Note string `msgpack:"note,omitempty"`
}

// ScriptRequest is one turn of a proxy script. A turn without a URL loads the script, which is its attachment.
type ScriptRequest struct {
	// URL and Host are the arguments of FindProxyForURL.
	URL  string `msgpack:"url,omitempty"`
	Host string `msgpack:"host,omitempty"`
	// Answers has the addresses for each [ScriptReply.Needs] so far, and none for a name that has none.
	Answers map[string][]string `msgpack:"answers,omitempty"`
	// UnixMs is the time, and ZoneSeconds how far the user's clock is ahead of UTC.
	UnixMs      int64 `msgpack:"unixMs"`
	ZoneSeconds int   `msgpack:"zoneSeconds,omitempty"`
}

// ScriptNeedsMachine takes the place of a name, and stands for this machine's own addresses.
const ScriptNeedsMachine = "<machine>"

// ScriptReply is what FindProxyForURL returned, unless the script needs a lookup first.
type ScriptReply struct {
	Choice string `msgpack:"choice,omitempty"`
	// Timed says that the script read the clock.
	Timed bool `msgpack:"timed,omitempty"`
	// Needs is a name. The same turn is to be asked again, with its addresses.
	Needs string `msgpack:"needs,omitempty"`
}
