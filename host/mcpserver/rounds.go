package mcpserver

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/shared/fault"
)

const (
	firstWithRounds = "2026-07-28"
	// questionKey names the one input request of a round.
	questionKey = "approval"
	// questionLife ends the wait for an answer, since a client has no way to say that none will come.
	questionLife = 10 * time.Minute
	// stateLife is how long a late answer still fetches the call's result, which says what it had already sent.
	stateLife = time.Hour
	// closingTool also frees the browser from a question that the user has dismissed.
	closingTool = "web_browser_close"
)

// rounds runs the calls of revision 2026-07-28, in which a question ends its request, and the client makes the request
// again with the answer and the question's state. Running the call again would repeat its clicks and earlier writes, so
// it waits here meanwhile. It is safe for concurrent use. Close it when done.
type rounds struct {
	serving context.Context
	stop    context.CancelFunc
	run     runFunc
	key     []byte
	running sync.WaitGroup
	// open maps each state that has not been used to its *question.
	open sync.Map
}

type runFunc func(ctx context.Context, r *mcp.CallToolRequest, ask askFunc, progress func(string)) *mcp.CallToolResult

// longCall is a call that may outlive its request.
type longCall struct {
	cancel    context.CancelFunc
	questions chan *question
	result    chan *mcp.CallToolResult
	// progress reports to the request that is open, and is nil between rounds.
	progress atomic.Pointer[func(string)]
}

type question struct {
	call     *longCall
	text     string
	answer   chan *mcp.ElicitResult
	withdraw context.CancelFunc
	forget   *time.Timer
}

func newRounds(serving context.Context, run runFunc) *rounds {
	serving, stop := context.WithCancel(serving)
	return &rounds{serving: serving, stop: stop, run: run, key: []byte(rand.Text())}
}

// close cancels the calls that wait for an answer.
func (r *rounds) close() {
	r.stop()
	r.running.Wait()
}

// begin starts a call, and returns its first question or its result.
func (r *rounds) begin(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
	if request.Params.Name == closingTool {
		for _, q := range r.open.Range {
			q.(*question).withdraw()
		}
	}
	life, cancel := context.WithCancel(r.serving)
	call := &longCall{cancel: cancel, questions: make(chan *question), result: make(chan *mcp.CallToolResult, 1)}
	return r.round(ctx, request, call, func() {
		r.running.Go(func() {
			defer cancel()
			call.result <- r.run(life, request, call.ask, call.report)
		})
	})
}

// resume gives a waiting call its answer. A state is good once, and only with the call that it was made for.
func (r *rounds) resume(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
	state := request.Params.RequestState
	nonce, _, _ := strings.Cut(state, ".")
	if !hmac.Equal([]byte(state), []byte(r.sign(nonce, request))) {
		return refusal("was not asked by this server for this call")
	}
	found, isOpen := r.open.LoadAndDelete(state)
	if !isOpen {
		return refusal("has been answered, or has lapsed")
	}
	q := found.(*question)
	q.forget.Stop()
	answer, _ := request.Params.InputResponses[questionKey].(*mcp.ElicitResult)
	return r.round(ctx, request, q.call, func() { q.answer <- answer })
}

func refusal(why string) *mcp.CallToolResult {
	return failure(fault.New(fault.ApprovalRequired, "bad-answer", "the answer is refused: its question %s", why).
		Fix("Nothing was sent for it. Make the call again, with no answer, and the user is asked."))
}

// round lets a call proceed, and waits for its next question or its result.
func (r *rounds) round(
	ctx context.Context, request *mcp.CallToolRequest, call *longCall, proceed func(),
) *mcp.CallToolResult {
	call.progress.Store(new(reporter(ctx, request)))
	defer call.progress.Store(nil)
	defer context.AfterFunc(ctx, call.cancel)()
	proceed()
	select {
	case result := <-call.result:
		return result
	case q := <-call.questions:
		state := r.sign(rand.Text(), request)
		q.forget = time.AfterFunc(stateLife, func() {
			r.open.Delete(state)
			call.cancel()
		})
		r.open.Store(state, q)
		return &mcp.CallToolResult{
			RequestState: state, InputRequests: mcp.InputRequestMap{questionKey: form(request, q.text)},
		}
	}
}

// sign makes the state that ties nonce to a tool and its arguments, however the client orders and spaces them.
func (r *rounds) sign(nonce string, request *mcp.CallToolRequest) string {
	var arguments any
	decoder := json.NewDecoder(bytes.NewReader(request.Params.Arguments))
	decoder.UseNumber()
	_ = decoder.Decode(&arguments) // there may be none
	mac := hmac.New(sha256.New, r.key)
	_ = json.NewEncoder(mac).Encode([]any{nonce, request.Params.Name, arguments}) // it was JSON before
	return fmt.Sprintf("%s.%x", nonce, mac.Sum(nil))
}

func (c *longCall) ask(ctx context.Context, text string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, questionLife)
	defer cancel()
	q := &question{call: c, text: text, answer: make(chan *mcp.ElicitResult, 1), withdraw: cancel}
	select {
	case c.questions <- q:
	case <-ctx.Done():
	}
	select {
	case answer := <-q.answer:
		return saysYes(answer)
	case <-ctx.Done():
		return false, errUnanswered
	}
}

func (c *longCall) report(message string) {
	if progress := c.progress.Load(); progress != nil {
		(*progress)(message)
	}
}
