package chrome

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/effect"
)

// blankPage has the site's origin, and runs and loads nothing.
const blankPage = `<!doctype html><link rel="icon" href="data:,">`

// Blank is an empty page on a site's origin, from which replays are sent, so that cookies and CORS behave
// as they do for the app. Only what was given to it with a permit leaves it. It is safe for concurrent use.
type Blank struct {
	Tab   *Tab
	World World

	mu      sync.Mutex
	opened  bool
	count   int
	flights map[string]*flight
}

// flight is one request. A fragment, which no server sees, tells it from others to the same URL.
type flight struct {
	Outgoing
	effect.Request
	sent bool
	head chan Response
}

// Outgoing is a request for a [Blank] to send.
type Outgoing struct {
	// Permit holds the request, and Fill puts the values of its tokens in.
	Permit *gate.Permit
	Fill   func(effect.Request) effect.Request
	// Omit sends no cookies.
	Omit bool
	// ReadBy, if set, is the page's origin, which may then read the answer whatever its CORS headers say.
	ReadBy string
	// Files has each file's field and path.
	Files []gate.Field
	// Seen hears the cookies that the browser adds, and the response's headers.
	Seen func(headers map[string]string)
	// Answered is called when the response's head has come, and must not wait.
	Answered func()
}

// NewBlank prepares to open a blank page in t. From now on, give its requests to [Blank.Take].
func NewBlank(t *Tab) *Blank { return &Blank{Tab: t, flights: map[string]*flight{}} }

// Open puts the page on origin, with these items in its sessionStorage.
func (b *Blank) Open(ctx context.Context, origin string, items map[string]string) error {
	restore, err := b.bypassWorkers(ctx)
	if err != nil {
		return err
	}
	defer restore()
	if failure, err := b.Tab.Navigate(ctx, origin+"/"); err != nil {
		return err
	} else if failure != "" {
		return errors.New("it could not open a page on the site: " + failure)
	}
	return b.Tab.InPage(ctx, func(w World) error {
		b.World = w
		return w.Run(ctx, "session", nil, items)
	})
}

// bypassWorkers keeps a navigation from the app's service worker, which could answer for the site or repeat a write
// later. It slows every request down, and a fetch has no need of it: those of an isolated world pass workers by.
func (b *Blank) bypassWorkers(ctx context.Context) (restore func(), err error) {
	return func() { _ = b.Tab.call(ctx, "Network.disable", nil, nil) }, errors.Join( // if that fails the call has ended
		b.Tab.call(ctx, "Network.enable",
			cdp.Params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}, nil),
		b.Tab.call(ctx, "Network.setBypassServiceWorker", cdp.Params{"bypass": true}, nil))
}

// Take decides p, and reports so, if it comes from this page.
func (b *Blank) Take(p *Paused) bool {
	if p.Frame != b.Tab.ID {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.flights[p.Fragment]
	switch {
	case !b.opened && p.Kind == "Document":
		b.opened = true
		p.Fulfil(http.StatusOK, blankPage, "content-type", "text/html")
	case len(b.flights) > 0 && p.PassPreflight():
	case f == nil || f.sent || p.Method != f.Method || p.URL.Origin() != f.URL.Origin():
		p.Fail()
	default:
		f.sent = true
		// Not the guest's headers: by seeing which of its guesses get masked, it could spell out a token.
		f.Seen(map[string]string{"cookie": p.Headers["cookie"]})
		if f.Permit.IsWrite() { // Chrome repeats a request when a connection that it has used before breaks
			p.chrome.Relay.Ration(f.URL.HostPort())
		}
		p.release(func(r Response) {
			f.Seen(r.Response)
			f.head <- r
			r.deliverTo(f.ReadBy)
			f.Answered()
		})
	}
	return true
}

// Reply is the outcome of a request.
type Reply struct {
	// Head is the response as the host saw it. Its Paused is nil if none came.
	Head Response
	// Body is nil if the page may not read it, or it broke at once.
	Body io.Reader
	// IsPaused says that the answer is still to be taken from Head, and that there is no Body.
	IsPaused bool
	// Close ends the request.
	Close func()
}

// Send makes one request, and reads the start of its answer. It follows no redirect.
func (b *Blank) Send(ctx context.Context, out Outgoing) (Reply, error) {
	inputs, err := b.fileInputs(ctx, out.Files)
	if err != nil {
		return Reply{}, err
	}
	request := out.Permit.Request()
	if !out.Permit.Use(request) {
		return Reply{}, errors.New("the request has been sent already")
	}
	f := &flight{Outgoing: out, Request: out.Fill(request.Request), head: make(chan Response, 1)}
	b.mu.Lock()
	b.count++
	fragment := "#" + strconv.Itoa(b.count)
	b.flights[fragment] = f
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.flights, fragment)
		if out.Permit.IsWrite() {
			b.Tab.chrome.Relay.Unration()
		}
	}()
	given := cdp.Params{"method": f.Method, "url": f.URL.String() + fragment}
	given["headers"], given["body"], given["omit"] = f.Headers, f.Body, out.Omit
	given["multipart"] = f.MediaType() == gate.MultipartType
	body := &body{ctx: ctx, world: b.World, id: fragment}
	err = body.pull(append([]any{fragment, chunkBytes, given}, inputs...)...)
	reply := Reply{Body: body, Close: body.close}
	select {
	case reply.Head = <-f.head:
	default:
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		reply.Body, err = nil, nil
	}
	return reply, err
}

// fileInputs returns a file input for each file, named as its field. Chrome reads the file as it sends it.
func (b *Blank) fileInputs(ctx context.Context, files []gate.Field) (inputs []any, err error) {
	for _, file := range files {
		var input Element
		if err := b.World.Run(ctx, "input", &input, file.Name); err != nil {
			return nil, err
		}
		if err := b.World.Attach(ctx, input, file.Value); err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

// body reads an answer from the page, a piece at a time.
type body struct {
	ctx   context.Context
	world World
	id    string
	piece bytes.Reader
	more  bool
}

func (r *body) pull(args ...any) error {
	var got struct {
		Data         []byte
		More, Failed bool
	}
	err := r.world.Run(r.ctx, "request", &got, args...)
	r.piece.Reset(got.Data)
	r.more = got.More
	if got.Failed {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *body) Read(into []byte) (int, error) {
	for r.piece.Len() == 0 && r.more {
		if err := r.pull(r.id, chunkBytes); err != nil {
			return 0, err
		}
	}
	return r.piece.Read(into)
}

func (r *body) close() {
	if r.more {
		_ = r.pull(r.id, 0) // if that fails the page is gone
	}
}
