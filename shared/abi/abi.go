package abi

import "airlock/shared/fault"

// Version is the ABI's version. Fields, exports and commands are added without changing it.
const Version = 1

// Namespace is the import module of the host functions.
const Namespace = "extism:host/user"

// The host functions. Each takes one message and returns one [Reply].
const (
	FuncResolve   = "dns_resolve" // ResolveRequest, Resolved
	FuncPinnedGet = "pinned_get"  // GetRequest, Response
	FuncProxyGet  = "proxy_get"   // GetRequest, Response
	FuncProxyPing = "proxy_ping"  // PingRequest, Empty
	FuncBodyRead  = "body_read"   // ReadRequest, Body
	FuncCDPCall   = "cdp_call"    // Command, Result
	FuncCDPEvents = "cdp_events"  // EventsRequest, Events
)

// The guest's exports. Each takes one message and returns an [Output].
const (
	ExportWarm           = "warm"            // no input
	ExportFetch          = "fetch"           // FetchInput
	ExportProxyStatus    = "proxy_status"    // StatusInput
	ExportRecon          = "recon"           // SiteInput
	ExportPage           = "page"            // SiteInput
	ExportReplay         = "replay"          // SiteInput
	ExportFlow           = "flow"            // SiteInput
	ExportPlaybookVerify = "playbook_verify" // SiteInput
	ExportPlaybookGet    = "playbook_get"    // SiteInput
	ExportPlaybookNote   = "playbook_note"   // SiteInput
	ExportPlaybookExport = "playbook_export" // SiteInput
	ExportPlaybookMerge  = "playbook_merge"  // SiteInput, with Update
	ExportPlaybookList   = "playbook_list"   // ListInput
)

// Reply is a host function's answer: a value, or why not.
type Reply[T any] struct {
	OK    *T           `msgpack:"ok,omitempty"`
	Error *fault.Error `msgpack:"error,omitempty"`
}

// Empty is the value of a reply that has nothing to say.
type Empty struct{}

// Output is an export's answer. A host must require ABI in it: a guest that exits, or whose input
// did not fit its memory, returns nothing and looks successful.
type Output struct {
	ABI   int          `msgpack:"abi"`
	Error *fault.Error `msgpack:"error,omitempty"`
	// Text is the result for the model. For a fetch it is only the first line; Page has the rest.
	Text string `msgpack:"text,omitempty"`
	// JSON is the structured result, an object. A fetch has Page instead.
	JSON string `msgpack:"json,omitempty"`
	Page *Page  `msgpack:"page,omitempty"`
	// Playbook is the site's new playbook, if the call changed it. It may come with Error.
	Playbook string `msgpack:"playbook,omitempty"`
	// Update is that change alone, opaque to the host. If the file changed during the call, the host
	// passes it to playbook_merge with the file as it is now.
	Update string `msgpack:"update,omitempty"`
}

// MemoryLimit is the memory, in bytes, that a guest needs for bodies of up to maxResponseBytes.
func MemoryLimit(maxResponseBytes int) int64 { return 96<<20 + 32*int64(maxResponseBytes) }
