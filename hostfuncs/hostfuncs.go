// Package hostfuncs is the whole of what a guest can do. A security review starts here.
//
// [Functions] lists the host functions. Each runs under the [Grant] of one call, checks the guest's
// request as if a page had written it, and records its decision in the audit log.
//
//   - fetch.go, route.go: a GET, to checked addresses or through a proxy, on package egress, which opens every socket
//   - body.go, reading.go: its body, decompressed within a budget, and converted if it is a document
//   - package browser: the guest's commands in Chrome, behind cdp_call and cdp_events
//   - package audit: the log
package hostfuncs

import (
	"bytes"
	"context"
	"slices"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// The capabilities, as the audit log names them.
const (
	Dial  = "dial"
	Proxy = "proxy"
	CDP   = "cdp"
)

const (
	// MaxMessageBytes bounds a guest's request to a host function.
	MaxMessageBytes = 1 << 20
	// MaxUses bounds the host-function calls of one guest call, so that it cannot flush the audit log.
	MaxUses = 4000
	// MaxRefusals bounds those that end in an error. Past either limit the guest is stopped.
	MaxRefusals = 100
)

// Function is one host function.
type Function struct {
	Name       string
	Capability string
	run        func(ctx context.Context, use *use, message []byte) (any, error)
}

// Functions returns every host function.
func Functions() []Function {
	return []Function{
		{abi.FuncResolve, Dial, decoded(resolve)},
		{abi.FuncPinnedGet, Dial, decoded(get)},
		{abi.FuncProxyGet, Proxy, decoded(get)},
		{abi.FuncProxyPing, Proxy, decoded(ping)},
		{abi.FuncBodyRead, Dial, decoded(readBody)},
		{abi.FuncCDPCall, CDP, decoded(func(ctx context.Context, u *use, command abi.Command) (any, error) {
			return u.grant.Browser.Do(ctx, command)
		})},
		{abi.FuncCDPEvents, CDP, decoded(func(ctx context.Context, u *use, request abi.EventsRequest) (any, error) {
			return u.grant.Browser.Events(ctx, request)
		})},
	}
}

// Browser takes a few fixed commands, never raw CDP, for one site and one call. It audits its own decisions.
type Browser interface {
	Do(context.Context, abi.Command) (*abi.Result, error)
	Events(context.Context, abi.EventsRequest) (*abi.Events, error)
}

// Grant is the authority of one call. The host builds it from settings and the user's approvals,
// never from the guest's word. The zero Grant allows nothing.
type Grant struct {
	// Functions names the host functions that the call may use.
	Functions []string

	Network   *egress.Network
	Rules     egress.Rules
	UserAgent string
	// Requests is the budget for GETs and pings, and separately for lookups. Bytes is that for decoded bodies.
	Requests, Bytes int
	// StepTimeout, if set, bounds each host function, so that the guest outlives a silent peer and can report it.
	StepTimeout time.Duration
	// Reading, if set, lets the call sniff, convert and keep what it fetches.
	Reading *Reading

	Browser Browser
	// MoreUses is what a long job may make beyond [MaxUses].
	MoreUses int
}

// Call is one guest call's use of its grant. Its handles die with it. It is not safe for concurrent use.
type Call struct {
	grant   Grant
	trail   audit.Trail
	started time.Time

	uses, refusals           int
	requests, lookups, bytes int
	resolved                 map[uint32]resolved
	response                 *response
	stdin                    bytes.Reader
}

// NewCall starts a call under grant. Close it when the guest has returned.
func NewCall(grant Grant, trail audit.Trail) *Call {
	return &Call{grant: grant, trail: trail, started: time.Now(), resolved: map[uint32]resolved{}}
}

// Read serves the guest's standard input, which only ever holds the body that it has just asked for.
func (c *Call) Read(p []byte) (int, error) { return c.stdin.Read(p) }

// Close releases the call's connection.
func (c *Call) Close() { c.dropResponse() }

// Invoke runs one of [Functions] and returns the reply for the guest. An error means that the guest must be stopped.
func (c *Call) Invoke(ctx context.Context, name string, message []byte) ([]byte, error) {
	u := &use{Call: c, function: Function{Name: name}}
	for _, function := range Functions() {
		if function.Name == name {
			u.function = function
		}
	}
	c.uses++
	if c.uses > MaxUses+c.grant.MoreUses || c.refusals >= MaxRefusals {
		return nil, u.refuse("", Violation("call-budget", "it made too many host calls, or too many that were refused"))
	}
	value, err := u.run(ctx, message)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		c.refusals++
		return abi.Encode(abi.Reply[any]{Error: fault.From(err)}), nil
	}
	return abi.Encode(abi.Reply[any]{OK: &value}), nil
}

// Violation is the refusal of something that an honest guest never asks for.
func Violation(reason, what string) error {
	return fault.New(fault.GuestFailed, reason, "the host refused the guest: %s", what).
		Fix("A page may have subverted the guest, which is now discarded. `airlock audit` shows what it tried.")
}

// use is one invocation of a host function.
type use struct {
	*Call
	function Function
}

func (u *use) run(ctx context.Context, message []byte) (any, error) {
	switch {
	case u.function.run == nil || !slices.Contains(u.grant.Functions, u.function.Name):
		return nil, u.refuse("", Violation("not-granted", u.function.Name+" is not in this call's grant"))
	case len(message) > MaxMessageBytes:
		return nil, u.refuse("", fault.New(fault.InvalidArgs, "message-too-large",
			"the request is over the limit of %d bytes", MaxMessageBytes).Fix("Send less in one call."))
	}
	return u.function.run(ctx, u, message)
}

func decoded[Request any](
	run func(context.Context, *use, Request) (any, error),
) func(context.Context, *use, []byte) (any, error) {
	return func(ctx context.Context, u *use, message []byte) (any, error) {
		var request Request
		if err := abi.Decode(message, &request); err != nil {
			return nil, u.refuse("", Violation("malformed-message", "its message is malformed"))
		}
		return run(ctx, u, request)
	}
}

func (u *use) allow(target, reason string) error {
	return u.trail.Allow(u.function.Capability, u.function.Name, target, reason)
}

func (u *use) refuse(target string, refusal error) error {
	return u.trail.Refuse(u.function.Capability, u.function.Name, target, refusal)
}

func (u *use) fail(target string, failure error) error {
	return u.trail.Fail(u.function.Capability, u.function.Name, target, failure)
}

func (c *Call) elapsedMs() int { return int(time.Since(c.started).Milliseconds()) }
