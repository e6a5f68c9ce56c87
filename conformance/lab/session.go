package lab

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// User answers one approval question.
type User func(question string) (yes bool)

// Yes is a [User] who agrees to everything.
func Yes(string) bool { return true }

// No is a [User] who agrees to nothing.
func No(string) bool { return false }

// Session is an MCP client of one `airlock serve`. It is safe for concurrent use, and closes when
// the test ends.
type Session struct {
	*mcp.ClientSession
	// Patience lengthens the limit of each call, for jobs of many pages.
	Patience time.Duration
	// Process is the server.
	Process *os.Process

	mu        sync.Mutex
	questions []string
}

// Serve starts `airlock serve` with any further arguments. With a nil user, the client does not
// offer elicitation.
func (h *Home) Serve(t testing.TB, user User, args ...string) *Session {
	t.Helper()
	session := &Session{}
	options := &mcp.ClientOptions{}
	if user != nil {
		options.ElicitationHandler = func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			session.mu.Lock()
			session.questions = append(session.questions, request.Params.Message)
			session.mu.Unlock()
			if user(request.Params.Message) {
				return &mcp.ElicitResult{Action: "accept", Content: Object{}}, nil
			}
			return &mcp.ElicitResult{Action: "decline"}, nil
		}
	}
	session.connect(t, h.Command(t, append([]string{"serve"}, args...)...), "lab", options)
	return session
}

// Connect is [Home.Serve] for a server or a client that the test has prepared itself. options may be nil.
func Connect(t testing.TB, server *exec.Cmd, clientName string, options *mcp.ClientOptions) *Session {
	t.Helper()
	session := &Session{}
	session.connect(t, server, clientName, options)
	return session
}

func (s *Session) connect(t testing.TB, cmd *exec.Cmd, clientName string, options *mcp.ClientOptions) {
	t.Helper()
	if cmd.Stderr == nil {
		cmd.Stderr = os.Stderr
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var err error
	s.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: clientName, Version: "1"}, options).
		Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	Check(t, err)
	s.Process = cmd.Process
	t.Cleanup(func() {
		// A test may have killed the server. 66 is the race detector's status.
		if status, _ := exitStatus(s.Close()); status == 66 {
			t.Error("airlock serve had a data race")
		}
	})
}

// Questions returns what the user has been asked so far.
func (s *Session) Questions() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.questions)
}

// Result is a tool's answer.
type Result struct {
	// Text is what the model reads.
	Text    string
	IsError bool
	// Image is the image content, or nil.
	Image []byte
	// Structured is structuredContent, or nil.
	Structured Object
}

// Call calls a tool, and ends the test on a protocol error.
func (s *Session) Call(t testing.TB, tool string, args Object) Result {
	t.Helper()
	result, err := s.Try(t.Context(), tool, args)
	Check(t, err)
	return result
}

// Try is [Session.Call] for other goroutines and for cancelling.
func (s *Session) Try(ctx context.Context, tool string, args Object) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, max(patience, s.Patience))
	defer cancel()
	if args == nil {
		args = Object{}
	}
	answer, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return Result{}, err
	}
	result := Result{IsError: answer.IsError}
	result.Structured, _ = answer.StructuredContent.(Object)
	for _, content := range answer.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			result.Text += text.Text
		} else if image, ok := content.(*mcp.ImageContent); ok {
			result.Image = image.Data
		}
	}
	return result, nil
}

// OK ends the test unless the call succeeded.
func (r Result) OK(t testing.TB) Result {
	t.Helper()
	if r.IsError || r.Structured == nil {
		t.Fatalf("want a structured result, got: %.2000s", r.Text)
	}
	return r
}

// Decode reads the structured content of a successful call.
func (r Result) Decode(t testing.TB, into any) {
	t.Helper()
	encoded, err := json.Marshal(r.OK(t).Structured)
	Check(t, err)
	Check(t, json.Unmarshal(encoded, into))
}

// Fails checks for a failure in the contract's form (the code, what happened, a line with the fix,
// no structured content) whose text holds each of the parts.
func (r Result) Fails(t testing.TB, code string, parts ...string) {
	t.Helper()
	if !r.IsError || !strings.HasPrefix(r.Text, code+": ") {
		t.Errorf("want %s, got: %.2000s", code, r.Text)
		return
	}
	if _, fix, _ := strings.Cut(r.Text, "\n"); strings.TrimSpace(fix) == "" {
		t.Errorf("no line with a fix in: %s", r.Text)
	}
	if r.Structured != nil && r.Structured["job"] == nil {
		t.Errorf("a failure has structured content: %v", r.Structured)
	}
	Contains(t, r.Text, parts...)
}
