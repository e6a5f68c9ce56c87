package gate

import (
	"maps"
	"sync/atomic"
)

// Permit lets one request leave the browser, once. Only [Decide] makes one. It holds its own copy of the request, so
// nothing can be changed between the decision and the sending.
type Permit struct {
	request Request
	isWrite bool
	used    atomic.Bool
}

func newPermit(r Request, isWrite bool) *Permit { return &Permit{request: r.clone(), isWrite: isWrite} }

// Request is what was judged, and so what is to be sent.
func (p *Permit) Request() Request { return p.request.clone() }

// IsWrite reports whether the request may change something.
func (p *Permit) IsWrite() bool { return p.isWrite }

// Use spends the permit on r. It reports false if there is none, if it is spent, or if r is another request.
func (p *Permit) Use(r Request) bool {
	if p == nil {
		return false
	}
	held := p.request
	isSame := r.Method == held.Method && *r.URL == *held.URL && r.Body == held.Body &&
		maps.Equal(r.Headers, held.Headers)
	return isSame && !p.used.Swap(true)
}

func (r Request) clone() Request {
	r.URL, r.Headers = new(*r.URL), maps.Clone(r.Headers)
	return r
}
