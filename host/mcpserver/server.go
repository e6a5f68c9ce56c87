// Package mcpserver offers a host's tools over MCP, and puts its questions to the user by elicitation: as
// requests to the client (questions.go), or from revision 2026-07-28 as results (rounds.go).
package mcpserver

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/host"
)

const (
	// openDelay lets the client get the list of tools before loading the guest takes every core. A call ends the wait.
	openDelay = 100 * time.Millisecond
	idleAfter = time.Second
)

var capabilities = &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}

// Serve answers one client on standard input and output, until it hangs up or ctx is done.
// It calls open at most once, and closes the host at the end. If open fails, so does each call.
func Serve(ctx context.Context, open func() (*host.Host, error)) error {
	h := &lateHost{open: open}
	time.AfterFunc(openDelay, h.start)
	defer h.close()

	server := mcp.NewServer(&mcp.Implementation{Name: "airlock", Version: host.Version}, &mcp.ServerOptions{
		Instructions: host.Instructions, Capabilities: capabilities,
	})
	// Go would keep a burst's garbage for minutes, and a server spends its life idle.
	trim := time.AfterFunc(idleAfter, debug.FreeOSMemory)
	defer trim.Stop()
	calls := newRounds(ctx, h.answer)
	defer calls.close()
	wire := newWire(os.Stdin, os.Stdout)
	server.AddReceivingMiddleware(allowFallingBack, func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			trim.Stop()
			defer trim.Reset(idleAfter)
			result, err := next(ctx, method, request)
			if agreed, ok := result.(*mcp.InitializeResult); ok && agreed != nil {
				wire.takesBatches.Store(agreed.ProtocolVersion < firstWithoutBatches)
			}
			return result, err
		}
	})
	for _, tool := range host.Tools() {
		if !tool.CommandOnly {
			// The raw form of AddTool leaves schemas and the wording of errors to the host.
			server.AddTool(&mcp.Tool{
				Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.InputSchema(),
				Annotations: &mcp.ToolAnnotations{
					Title: tool.Title, ReadOnlyHint: tool.ReadOnly, DestructiveHint: &tool.Destructive,
					IdempotentHint: tool.Idempotent || tool.ReadOnly, OpenWorldHint: &tool.OpenWorld,
				},
			}, handler(ctx, h, calls))
		}
	}
	if err := server.Run(ctx, wire.transport()); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// allowFallingBack lets a client that knows revision 2026-07-28 settle on an older one. The library would hold it to
// the newest that it has named, refuse its initialize and send it no question.
func allowFallingBack(next mcp.MethodHandler) mcp.MethodHandler {
	const lastWithInitialize = "2025-11-25"
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "server/discover" {
			return &mcp.DiscoverResult{
				SupportedVersions: mcp.SupportedProtocolVersions(), Capabilities: capabilities,
				Instructions: host.Instructions, Cacheable: mcp.Cacheable{CacheScope: "public"},
			}, nil
		}
		if params, ok := request.GetParams().(*mcp.InitializeParams); ok && params != nil {
			params.ProtocolVersion = min(params.ProtocolVersion, lastWithInitialize)
		}
		return next(ctx, method, request)
	}
}

// lateHost is a host that is opened when first needed.
type lateHost struct {
	open func() (*host.Host, error)
	once sync.Once
	host *host.Host
	err  error
}

func (l *lateHost) start() { l.once.Do(func() { l.host, l.err = l.open() }) }

func (l *lateHost) call(ctx context.Context, request host.Request) (*host.Result, error) {
	l.start()
	if l.err != nil {
		return nil, l.err
	}
	return l.host.Call(ctx, request)
}

func (l *lateHost) close() {
	l.once.Do(func() { l.err = context.Canceled })
	if l.err == nil {
		_ = l.host.Close() // nobody is left to tell
	}
}

func handler(serving context.Context, h *lateHost, calls *rounds) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serving, cancel)() // the server waits for its handlers before it stops

		switch isAnswer := request.Params.RequestState != "" || len(request.Params.InputResponses) > 0; {
		case isAnswer:
			return calls.resume(ctx, request), nil
		case !hasForms(request):
			return h.answer(ctx, request, nil, reporter(ctx, request)), nil
		case request.ProtocolVersion() >= firstWithRounds:
			return calls.begin(ctx, request), nil
		}
		return h.answer(ctx, request, asker(request), reporter(ctx, request)), nil
	}
}

// answer runs a call to its end.
func (l *lateHost) answer(
	ctx context.Context, request *mcp.CallToolRequest, ask askFunc, progress func(string),
) *mcp.CallToolResult {
	name := clientName(request)
	client := knownClients[name]
	result, err := l.call(ctx, host.Request{
		Tool: request.Params.Name, Arguments: request.Params.Arguments,
		Ask: ask, Client: name, Progress: progress, MaxResultBytes: client.maxResultBytes,
	})
	answer := &mcp.CallToolResult{}
	if err != nil {
		answer = failure(err)
	} else {
		answer.Content = []mcp.Content{&mcp.TextContent{Text: result.Text}}
	}
	if result == nil {
		return answer
	}
	if result.Picture != nil {
		answer.Content = append(answer.Content, &mcp.ImageContent{Data: result.Picture, MIMEType: "image/png"})
	}
	if client.getsStructured(l.host.Settings().Results) {
		answer.StructuredContent = result.Structured
	}
	return answer
}

// failure is a result, as MCP has it, so that the model reads it.
func failure(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}
}

func reporter(ctx context.Context, request *mcp.CallToolRequest) func(string) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func(string) {}
	}
	var count atomic.Int64
	return func(message string) {
		// A client that has gone cancels the call by itself.
		_ = request.Session.NotifyProgress(ctx,
			&mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(count.Add(1)), Message: message})
	}
}
