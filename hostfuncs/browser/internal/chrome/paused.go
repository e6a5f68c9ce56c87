package chrome

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/relay"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const (
	// maxFollowed bounds the requests that wait for a response. One that a page cancels never gets any.
	maxFollowed = 5000
	chunkBytes  = 1 << 20
)

// Paused is a request, or its response, that the browser holds until it is told what to do.
type Paused struct {
	chrome *Chrome
	id     string
	// message is set in place of id for a WebSocket's handshake (a GET) or message (method WS), which the relay holds.
	message *relay.Message

	// Site is the one whose frame or worker asks. Kind is Chrome's resource type. Fragment is the URL's, with its #.
	Site, Frame, Kind, Fragment string
	gate.Request
	// SkipCache has the answer come from the server.
	SkipCache   bool
	isRewritten bool

	// Status and Response are those of a response. Status is zero if none came. Response has lower-case
	// names, and repeated headers on lines of their own.
	Status   int
	Response map[string]string
}

func (c *Chrome) paused(params []byte) {
	p := &Paused{chrome: c}
	isResponse, err := p.decode(params)
	c.mu.Lock()
	waiting, isLate := c.followed[p.id], c.dead[p.Frame]
	delete(c.followed, p.id)
	p.Site = c.ownerOf(p.Frame)
	c.mu.Unlock()
	switch {
	case err != nil || isLate && waiting == nil:
		p.Fail()
	case waiting != nil:
		waiting(p)
	case isResponse || p.URL.String() == c.Relay.CheckURL():
		p.resume()
	default:
		c.options.Watch(p)
	}
}

func (p *Paused) decode(params []byte) (isResponse bool, err error) {
	var event struct {
		RequestID, FrameID, ResourceType, ResponseErrorReason string
		Request                                               struct {
			URL, URLFragment, Method string
			Headers                  map[string]string
			HasPostData              bool
			PostDataEntries          []struct{ Bytes []byte }
		}
		ResponseStatusCode int
		ResponseHeaders    []struct{ Name, Value string }
	}
	err = cdp.Decode(params, &event)
	p.id, p.Frame, p.Kind, p.Fragment = event.RequestID, event.FrameID, event.ResourceType, event.Request.URLFragment
	if err != nil {
		return false, err
	}
	p.Method, p.Headers, p.Response = event.Request.Method, map[string]string{}, map[string]string{}
	for name, value := range event.Request.Headers {
		p.Headers[strings.ToLower(name)] = value
	}
	for _, header := range event.ResponseHeaders {
		name := strings.ToLower(header.Name)
		p.Response[name] = strings.TrimPrefix(p.Response[name]+"\n"+header.Value, "\n")
	}
	if p.Response[relay.FailureHeader] == "" {
		p.Status = event.ResponseStatusCode
	}
	isResponse = event.ResponseStatusCode != 0 || event.ResponseErrorReason != ""
	if !isResponse {
		var body []byte
		whole := !event.Request.HasPostData || len(event.Request.PostDataEntries) > 0
		for _, entry := range event.Request.PostDataEntries {
			body, whole = append(body, entry.Bytes...), whole && entry.Bytes != nil
		}
		p.SetBody(body, whole)
	}
	p.URL, err = weburl.Parse(event.Request.URL)
	return isResponse, err
}

// ResponseType is the response's media type.
func (p *Paused) ResponseType() string { return effect.Request{Headers: p.Response}.MediaType() }

// Location is where a response redirects to, if it does.
func (p *Paused) Location() string {
	switch p.Status {
	case 301, 302, 303, 307, 308:
		return p.Response["location"]
	}
	return ""
}

// PassPreflight lets the request go, and reports so, if it is Chrome's own CORS question. Pages cannot set its header.
func (p *Paused) PassPreflight() bool {
	if p.Method != http.MethodOptions || p.Headers["access-control-request-method"] == "" {
		return false
	}
	p.resume()
	return true
}

func (p *Paused) post(method string, params cdp.Params) {
	if p.message != nil { // nobody can answer in a socket's place, and what was sent has no response to hold
		p.message.Drop()
		return
	}
	params["requestId"] = p.id
	p.chrome.conn.Post("", method, params)
}

func (p *Paused) resume() { p.post("Fetch.continueRequest", cdp.Params{}) }

// Send lets the request go if the permit is for it, and fails it otherwise. It is a page's only way out of the
// browser. If answered is set, it gets the response, paused, on the goroutine that reads the browser.
func (p *Paused) Send(permit *gate.Permit, answered func(Response)) {
	if !permit.Use(p.Request) {
		p.Fail()
		return
	}
	p.release(answered)
}

func (p *Paused) release(answered func(Response)) {
	if p.message != nil {
		p.releaseOnSocket(answered)
		return
	}
	if answered == nil {
		p.resume()
		return
	}
	c := p.chrome
	c.mu.Lock()
	if len(c.followed) >= maxFollowed {
		clear(c.followed)
	}
	c.followed[p.id] = func(response *Paused) { answered(Response{response}) }
	c.mu.Unlock()
	params := cdp.Params{"interceptResponse": true}
	if p.isRewritten {
		params["postData"] = []byte(p.Body)
	}
	if p.SkipCache {
		headers := []string{"cache-control", "no-cache"}
		for name, value := range p.Headers {
			headers = append(headers, name, value)
		}
		params["headers"] = headerList(headers)
	}
	p.post("Fetch.continueRequest", params)
}

// CanRewrite reports whether Body is the very text that leaves.
func (p *Paused) CanRewrite() bool {
	return p.message == nil && !p.Binary && p.MediaType() != gate.MultipartType && p.Headers["content-encoding"] == ""
}

// Rewrite gives the request another body, which needs a permit of its own.
func (p *Paused) Rewrite(body string) {
	p.Body, p.isRewritten = body, p.isRewritten || body != p.Body
}

// Submit sends a page's request as [Blank.Send] does its own: once, and with the answer kept from the page.
func (p *Paused) Submit(ctx context.Context, out Outgoing) (Reply, error) {
	if !out.Permit.Use(p.Request) {
		p.Fail()
		return Reply{}, errors.New("the permit is not for the form's request")
	}
	p.chrome.Relay.Ration(p.URL.HostPort())
	defer p.chrome.Relay.Unration()
	heads := make(chan Response, 1)
	p.release(func(r Response) {
		out.Seen(r.Response)
		heads <- r
	})
	select {
	case head := <-heads:
		return Reply{Head: head, IsPaused: true, Close: head.Fail}, nil
	case <-p.chrome.conn.Closed():
		return Reply{}, errPageGone
	case <-ctx.Done():
		return Reply{}, context.Cause(ctx)
	}
}

// Fail aborts, which unlike other failures leaves a navigating page where it is.
func (p *Paused) Fail() { p.post("Fetch.failRequest", cdp.Params{"errorReason": "Aborted"}) }

// Fulfil answers in the server's place. headers alternates names and values.
func (p *Paused) Fulfil(status int, body string, headers ...string) {
	p.post("Fetch.fulfillRequest",
		cdp.Params{"responseCode": status, "responseHeaders": headerList(headers), "body": []byte(body)})
}

func headerList(headers []string) (list []cdp.Params) {
	for i := 0; i < len(headers); i += 2 {
		list = append(list, cdp.Params{"name": headers[i], "value": headers[i+1]})
	}
	return list
}

// Hold keeps a write from leaving. A script gets an answer that it can read, because offline-first
// apps queue a write that met a network error, and try it again and again.
func (p *Paused) Hold() {
	if p.Kind == "Document" {
		p.Fail()
		return
	}
	p.Fulfil(http.StatusBadRequest, `{"error":"held back by Airlock"}`, "content-type", "application/json",
		"access-control-allow-origin", p.Headers["origin"], "access-control-allow-credentials", "true")
}

// Response is a paused response.
type Response struct{ *Paused }

// Deliver hands the response to the page.
func (r Response) Deliver() { r.resume() }

// deliverTo is Deliver, with the CORS headers that let origin read a 200, unless origin is empty.
func (r Response) deliverTo(origin string) {
	if origin == "" || origin == r.URL.Origin() || r.Status != http.StatusOK {
		r.Deliver()
		return
	}
	headers := headerList([]string{"access-control-allow-origin", origin, "access-control-allow-credentials", "true"})
	r.post("Fetch.continueResponse", cdp.Params{"responseCode": r.Status, "responseHeaders": headers})
}

// Download has the browser save a navigation's response, which it does not then show.
func (r Response) Download() {
	headers := headerList([]string{"content-type", "application/octet-stream", "content-disposition", "attachment"})
	r.post("Fetch.continueResponse", cdp.Params{"responseCode": http.StatusOK, "responseHeaders": headers})
}

type piece struct {
	Body, Data         string
	Base64Encoded, EOF bool
}

func (p piece) bytes(limit int) []byte {
	text := p.Body + p.Data
	data := []byte(text[:min(len(text), 2*limit)])
	if p.Base64Encoded {
		data, _ = base64.StdEncoding.AppendDecode(nil, data) // what it could read is enough
	}
	return data
}

// Peek returns more than limit bytes of the body, if it has them, once it is complete. The page can still get it.
func (r Response) Peek(ctx context.Context, limit int) []byte {
	var got piece
	// A failure leaves it empty.
	_ = r.chrome.conn.Call(ctx, "", "Fetch.getResponseBody", cdp.Params{"requestId": r.id}, &got)
	return got.bytes(limit)
}

// Take reads the body in the page's place, up to a little more than limit bytes, and aborts the request.
func (r Response) Take(ctx context.Context, limit int) (body []byte, err error) {
	defer r.Fail()
	conn := r.chrome.conn
	var taken struct{ Stream string }
	if err := conn.Call(ctx, "", "Fetch.takeResponseBodyAsStream", cdp.Params{"requestId": r.id}, &taken); err != nil {
		return nil, errors.Join(err, io.ErrUnexpectedEOF)
	}
	defer conn.Post("", "IO.close", cdp.Params{"handle": taken.Stream})
	for got := (piece{}); !got.EOF && len(body) <= limit; {
		got = piece{}
		if err := conn.Call(ctx, "", "IO.read", cdp.Params{"handle": taken.Stream, "size": chunkBytes},
			&got); err != nil {
			return nil, err
		}
		body = append(body, got.bytes(chunkBytes)...)
	}
	return body, nil
}
