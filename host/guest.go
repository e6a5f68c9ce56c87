package host

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"airlock/hostfuncs"
	"airlock/shared/abi"
)

const (
	// maxTextBytes bounds a result other than a page or a playbook, whatever the guest says.
	maxTextBytes  = 2 * abi.MaxPlaybookBytes
	maxErrorBytes = 20_000
)

// guestError is a failure in the guest's own words, which never reach the audit log.
type guestError struct{ error }

func (e guestError) Unwrap() error { return e.error }

// runGuest runs an export on a fresh instance, with the tool's host functions, for at most limit.
// An output may come with an error: it can still hold a playbook.
func (c *call) runGuest(
	ctx context.Context, export string, input any, grant hostfuncs.Grant, limit time.Duration,
) (abi.Output, error) {
	instance, err := c.sandbox.Take(ctx)
	if err != nil {
		return abi.Output{}, err
	}
	defer instance.Close()

	// Only now does the clock start: a first compilation is no fault of the site's.
	ctx, c.clock = withDeadline(ctx, limit)
	defer c.clock.release()
	if export == c.tool.export {
		grant.Functions = c.tool.functions
	}
	capabilities := hostfuncs.NewCall(grant, c.trail)
	defer capabilities.Close()

	encoded, err := instance.Call(ctx, export, abi.Encode(input), capabilities)
	if err != nil {
		return abi.Output{}, err
	}
	return readOutput(encoded)
}

func readOutput(encoded []byte) (abi.Output, error) {
	var out abi.Output
	if abi.Decode(encoded, &out) != nil || out.ABI != abi.Version {
		return abi.Output{}, hostfuncs.Violation("malformed-output", "its answer is not a message of this ABI version")
	}
	if len(out.Text) > maxTextBytes || len(out.JSON) > maxTextBytes {
		return abi.Output{}, hostfuncs.Violation("output-budget", "its answer is too long")
	}
	if e := out.Error; e != nil {
		if !e.Code.Known() || len(e.Message)+len(e.Hint) > maxErrorBytes {
			return abi.Output{}, hostfuncs.Violation("malformed-output", "its error has an unknown code or is too long")
		}
		return out, guestError{e}
	}
	return out, nil
}

// plainResult is the result of an export that answers with text and a JSON object.
func plainResult(out abi.Output, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	structured := json.RawMessage(strings.ToValidUTF8(out.JSON, "\uFFFD"))
	if !strings.HasPrefix(out.JSON, "{") || !json.Valid(structured) {
		return nil, hostfuncs.Violation("malformed-output", "its result is not a JSON object")
	}
	return &Result{Text: out.Text, Structured: structured}, nil
}
