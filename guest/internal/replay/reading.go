package replay

import (
	"slices"
	"strconv"
	"time"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// waitOut sends a read again while the site says that it is busy, unless it asks for too long a wait.
func (cl *Client) waitOut(request abi.Request, reply *Reply) (_ *Reply, err error) {
	const tries, firstWaitMs, gentleRequests = 3, 500, 50
	for try := 0; try < tries && err == nil && (reply.Status == 429 || reply.Status == 503); try++ {
		request.WaitMs = max(cl.msUntil(reply.Headers["retry-after"]), firstWaitMs<<try)
		if request.WaitMs > abi.MaxWaitMs {
			break
		}
		cl.gentleUntil = cl.asked + gentleRequests
		reply, err = cl.exchange(request)
	}
	return reply, err
}

// msUntil reads a Retry-After, which is seconds or a date. It is zero for anything else.
func (cl *Client) msUntil(retryAfter string) int {
	const day = 24 * time.Hour
	if seconds, err := strconv.Atoi(retryAfter); err == nil {
		return min(seconds, int(day.Seconds())) * 1000
	}
	then, err := time.Parse(time.RFC1123, retryAfter)
	began, _ := time.Parse(time.RFC3339, cl.Now) // the host's own
	if err != nil {
		return 0
	}
	return int(min(max(then.Sub(began), 0), day).Milliseconds()) - cl.Millis
}

// IsEnvelope reports whether the answer has only members that wrap data or tell how a call went.
func (r *Reply) IsEnvelope() bool {
	const names = "code status statuscode success ok error errors err errcode errorcode errmsg errno message msg " +
		"detail reason data result results items list rows total timestamp requestid traceid retryafter"
	isOwn := func(key string) bool { return !prose.OneOf(prose.Fold(key), names) }
	return r.JSON.Is(tree.Object) && !slices.ContainsFunc(r.JSON.Keys, isOwn)
}

// Refusal returns the member by which an answer of JSON refuses behind a status of success, or "".
func (r *Reply) Refusal() string {
	if r.PartialFailure() != "" {
		return ""
	}
	return refusalIn(r.JSON.Only(func(key string, _ *tree.Value) bool { return key != "data" }), nil)
}

// SaysTimedOut reports whether the answer is a short page that speaks of an ended session.
func (r *Reply) SaysTimedOut() bool { return r.IsHTML() && saysTimedOut(r) }

// Running is a page as it stands in the browser, and what it has sent since the last look.
type Running struct {
	*extract.Page
	// Held has the ids of the requests that were held back and may be reads.
	Held []string
	// Trouble names a request that failed, or that showed a sign of change.
	Trouble string
	// IsBusy says that an answer has yet to come, and Acted that a GET was answered as a write is.
	IsBusy, Acted bool
}

// Browse loads a page in the browser, where it can only read.
func (cl *Client) Browse(address string) (*Running, error) {
	return cl.browse(abi.Command{Name: abi.CommandBrowse, URL: address})
}

// Move works the page that Browse has loaded.
func (cl *Client) Move(move abi.Move) (*Running, error) {
	return cl.browse(abi.Command{Name: abi.CommandBrowse, Move: &move})
}

func (cl *Client) browse(command abi.Command) (*Running, error) {
	result, err := cl.send(command, 1)
	if err != nil {
		return nil, err
	}
	cl.Millis, cl.Requests = max(cl.Millis, result.Answer.NowMs), max(cl.Requests, result.Answer.Requests)
	running := &Running{Page: &extract.Page{Page: page.FromSnapshot(result.Documents)}}
	if len(running.Documents) == 0 || running.AsksForSignIn() {
		return nil, fault.New(fault.SessionExpired, "signed-out", "in the browser, the page asks for a sign-in").
			Fix("Ask the user to sign in again: web_browser_login.")
	}
	for _, x := range result.Capture.Exchanges {
		u, err := weburl.Parse(x.URL)
		if err != nil || cl.checkOrigin(u.Origin()) != nil || !prose.OneOf(x.Type, "XHR Fetch Document WebSocket") {
			continue
		}
		request := effect.Request{Method: x.Method, URL: u, Headers: x.Headers, Body: x.Body}
		id := effect.ID{Method: x.Method, Origin: u.Origin(), Path: u.Path, Operation: request.Operation()}
		isBinary := x.Method == effect.MethodSocket && x.Body == "" // such a message can never be named as a read
		switch name := id.Text(cl.Site.Origin); {
		case request.IsBackground(), x.Outcome == abi.OutcomeSent && x.Method != "GET":
		case x.Outcome != "" && effect.Effect(x.Effect) == effect.UnsafeMethod && !isBinary:
			running.Held = prose.AppendNew(running.Held, name)
		case x.Outcome == abi.OutcomeSent:
			running.Trouble = name + " was answered as a write is, so it may have changed something"
			running.Acted = true
			return running, nil
		case x.Outcome != "":
			running.Trouble = name + " counts as a write, and was held"
		case x.Pending:
			running.IsBusy = running.IsBusy || x.Step > 0
		case x.Status >= 400 && x.Status != 404 || x.Status == 0 && x.Type != "WebSocket":
			running.Trouble = name + " failed with status " + strconv.Itoa(x.Status)
		}
	}
	return running, nil
}
