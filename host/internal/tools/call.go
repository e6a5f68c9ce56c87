package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"airlock/host/internal/call"
	"airlock/host/internal/guests"
	"airlock/hostfuncs/audit"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Request is as host.Request describes it.
type Request struct {
	Tool           string
	Arguments      any
	Ask            func(ctx context.Context, question string) (yes bool, err error)
	Client         string
	Progress       func(message string)
	MaxResultBytes int
}

// Call checks a request's arguments, runs its tool, and keeps the answer within the caller's limit. Every error is a
// [*fault.Error], and is in the audit log.
func (b *Toolbox) Call(ctx context.Context, request Request) (*call.Result, error) {
	at := slices.IndexFunc(b.tools, func(t Tool) bool { return t.Name == request.Tool })
	if at < 0 {
		return nil, fault.New(fault.InvalidArgs, "unknown-tool", "%.60q is not a tool", request.Tool).
			Fix("`airlock capabilities` lists the tools.")
	}
	tool := &b.tools[at]
	c := &call.Call{
		Powers: tool.Powers, Trail: b.log.Trail(tool.Name), User: b.user(request), OnProgress: request.Progress,
		MaxResultBytes: math.MaxInt32,
	}
	if !tool.CommandOnly {
		c.MaxResultBytes = cmp.Or(b.Router.Settings.MaxResultBytes, max(request.MaxResultBytes, 0), math.MaxInt32)
	}
	result, err := tool.checkAndRun(ctx, c, request.Arguments)
	if result != nil {
		result.Text = tool.fit(result.Text, c.MaxResultBytes)
		structured, _ := result.Structured.(json.RawMessage)
		b.keepSignedIn(c, result.Text+"\n"+string(structured))
	}
	if err == nil {
		return result, nil
	}
	if ctx.Err() != nil && fault.From(err).Reason != "cancelled-after-writes" { // that one says what was sent
		err = fault.New(fault.Aborted, "cancelled", "the call was cancelled").
			Fix("Call again if the result is still wanted.")
	}
	recordFailure(c, err)
	b.keepSignedIn(c, err.Error())
	return result, fitFailure(fault.From(err), c.MaxResultBytes)
}

// keepSignedIn takes fingerprints of what a browser tool returns, so that no fetch carries it out unasked.
func (b *Toolbox) keepSignedIn(c *call.Call, text string) {
	if site, err := weburl.Parse(c.Target); err == nil && slices.Contains(c.Functions, abi.FuncCDPCall) {
		b.fetcher.SignedIn.Keep(site, c.Arguments, text)
	}
}

func (t *Tool) checkAndRun(ctx context.Context, c *call.Call, arguments any) (result *call.Result, err error) {
	defer func() {
		if bug := recover(); bug != nil { // it would otherwise end every other call too
			err = fault.New(fault.ProviderError, "host-panic", "Airlock hit a bug: %v", bug).
				Fix("Please report it, with the call that caused it.")
		}
	}()
	encoded, err := json.Marshal(arguments)
	if err == nil {
		encoded, err = t.Arguments.Check("", encoded)
	}
	if _, hasHint := errors.AsType[*fault.Error](err); hasHint {
		return nil, err
	} else if err != nil {
		return nil, fault.New(fault.InvalidArgs, "bad-arguments", "%v", err).
			Fix("%s takes %s.", t.Name, t.Arguments.Usage())
	}
	c.Arguments = string(encoded)
	return t.run(ctx, c)
}

type runFunc func(context.Context, *call.Call) (*call.Result, error)

// decode gives a tool its arguments as the type that it takes. This is the one place where the host decodes them.
// If that type has a Target method, it names what a failed call was about in the audit log.
func decode[Arguments any](run func(context.Context, *call.Call, Arguments) (*call.Result, error)) runFunc {
	return func(ctx context.Context, c *call.Call) (*call.Result, error) {
		var arguments Arguments
		decoder := json.NewDecoder(strings.NewReader(c.Arguments))
		decoder.UseNumber() // a number that is meant for the guest need not fit a float64
		if err := decoder.Decode(&arguments); err != nil {
			return nil, err
		}
		if named, ok := any(arguments).(interface{ Target() string }); ok {
			c.Target = named.Target()
		}
		return run(ctx, c, arguments)
	}
}

// recordFailure logs how a call ended, which covers what the guest refused by itself.
func recordFailure(c *call.Call, err error) {
	logged := *fault.From(err)
	if _, fromGuest := errors.AsType[guests.Error](err); fromGuest {
		logged.Reason = string(logged.Code)
	}
	record := c.Trail.Fail
	switch logged.Code {
	case fault.InvalidURL, fault.BlockedURL, fault.HostNotAllowed, fault.PrivateAddress, fault.RedirectBlocked,
		fault.TooLarge, fault.UnsupportedType, fault.ConcurrencyLimit, fault.InvalidArgs, fault.ApprovalRequired,
		fault.ApprovalDenied, fault.OriginNotAuthorized, fault.GuestFailed:
		record = c.Trail.Refuse
	}
	target, _ := weburl.Parse(c.Target) // without one, the entry has no target
	_ = record("call", "end", audit.Target(target), &logged)
}
