package abi

// CommandBrowse lets a call that replays read a running page, which sends no write. With URL it loads that page, and
// otherwise it makes Move on the one that it has. It gives Documents, Capture, and an Answer with the call's counts.
// Any other command closes the page.
const CommandBrowse = "browse"

// MaxWaitMs bounds Request.WaitMs.
const MaxWaitMs = 30_000

// Move is a step of the guest's own on the page that it browses.
type Move struct {
	// Action is click, choose, scroll or wait. Value is as for a [Step].
	Action  string  `msgpack:"action"`
	Value   string  `msgpack:"value,omitempty"`
	Element Element `msgpack:"element"`
}
