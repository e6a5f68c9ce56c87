// Package call holds what belongs to one call of a tool: its audit trail, its limits, and the way back to its caller.
// Package tools makes a [Call], and hands it to the package that does the tool's work.
package call

import (
	"context"
	"sync/atomic"

	"airlock/host/internal/waiting"
	"airlock/hostfuncs/audit"
)

// Call is one call of a tool, with its arguments already checked.
type Call struct {
	// Powers are those of the tool.
	Powers
	// Arguments is the JSON object that a guest is given. The host's own code gets it decoded, from the tool table.
	Arguments string
	// Target is the URL or the origin that the caller named, if any.
	Target string
	// MaxResultBytes is the most text that the result may hold. A tool that pages passes it to its guest, so that the
	// next part starts where the model's view ended.
	MaxResultBytes int
	Trail          audit.Trail
	// User is only for package approvals.
	User User
	// OnProgress may be nil.
	OnProgress func(message string)

	clock atomic.Pointer[clock]
}

// User holds the ways to ask the user. Each is nil where it may not be used.
type User struct {
	// Client names the program that calls for them.
	Client string
	// Ask is the caller's own way.
	Ask     func(ctx context.Context, question string) (yes bool, err error)
	Window  func(ctx context.Context, sheet any) (yes bool, err error)
	Waiting *waiting.List
}

// Powers are the most that a tool's guest can be granted.
type Powers struct {
	// Export is the guest's function that does the work. A tool with none runs no guest.
	Export string
	// Functions are the host functions that the export may call.
	Functions      []string
	WritesPlaybook bool
}

// Result is a tool's answer, as host.Result describes it.
type Result struct {
	Text       string
	Structured any
	Picture    []byte
	Closed     <-chan struct{}
}

// Progress tells the caller what a long call is doing.
func (c *Call) Progress(message string) {
	if c.OnProgress != nil {
		c.OnProgress(message)
	}
}
