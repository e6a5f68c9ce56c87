package browser

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

// What one page can make the host keep.
const (
	maxExchanges     = 1000
	maxPerRoute      = 8
	maxRoutes        = 5000
	maxEvents        = 5000
	maxHeldLogged    = 100
	maxWaitingWrites = 20
	maxRequestBody   = 64 << 10
	maxSample        = 128 << 10
	maxSampleSource  = 16 << 20
	maxSampleTotal   = 6 << 20
)

// traffic decides and records the requests of a running app: those of its pages, frames and workers.
// watch runs on the goroutine that reads the browser, so all fields below mu need it.
type traffic struct {
	grant   *Grant
	secrets *secrets
	tab     *tab
	// stirred is signalled at each event.
	stirred chan struct{}

	mu    sync.Mutex
	rules effect.Rules
	// step is the latest step. From the first on, writes are held.
	step int
	// typed says that the caller has put text into the page, which could make it seem to speak GraphQL.
	typed bool
	// sealed says that nothing more is recorded, and no write is put to the user.
	sealed, declined bool

	events    []event
	routes    map[string]int
	perRoute  map[int]int
	exchanges []*exchange
	byShape   map[string]*exchange
	inFlight  map[string]*exchange
	waiting   []*exchange
	evidence  evidence
	lastRoute time.Time

	held, sampling, sampled int
	// document is the latest answer to the main frame. strayed is the first origin that it was kept from before any step.
	document *paused
	strayed  string
	blocked  []string
}

type event struct {
	abi.Event
	at time.Time
}

type exchange struct {
	request, response *paused
	route, step       int
	kept, held, cut   bool
	sample            string
}

// watchNewTab opens a page whose traffic is recorded.
func (s *Session) watchNewTab(ctx context.Context) (*traffic, error) {
	tab, err := s.chrome.newTab(ctx)
	if err != nil {
		return nil, err
	}
	t := newTraffic(&s.grant, &s.secrets, tab)
	s.chrome.watch(t.watch)
	return t, nil
}

func newTraffic(grant *Grant, secrets *secrets, tab *tab) *traffic {
	return &traffic{
		grant: grant, secrets: secrets, tab: tab, rules: grant.Site.Rules, stirred: make(chan struct{}, 1), lastRoute: time.Now(),
		routes: map[string]int{}, perRoute: map[int]int{}, byShape: map[string]*exchange{}, inFlight: map[string]*exchange{},
	}
}

func (t *traffic) watch(p *paused) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case p.answered:
		t.answered(p)
	case p.isPreflight():
		p.resume()
	case p.kind == "Document" && !t.grant.Site.has(p.URL) && t.tab.chrome.isPage(p.frame):
		t.keepOnSite(p)
	default:
		t.requested(p)
	}
}

func (t *traffic) keepOnSite(p *paused) {
	origin := p.URL.Origin()
	if t.step == 0 && t.strayed == "" && p.frame == t.tab.id {
		t.strayed = origin
	}
	if !slices.Contains(t.blocked, origin) && len(t.blocked) < maxHeldLogged {
		t.blocked = append(t.blocked, origin)
		_ = t.grant.Trail.Refuse("browser", "navigate", t.secrets.scrub(origin), offSite(origin, "%s"))
	}
	p.fail()
}

func (t *traffic) requested(p *paused) {
	t.secrets.addHeaders(p.Headers)
	x := &exchange{request: p, step: t.step, route: t.routeOf(p)}
	if !t.typed {
		t.rules = t.rules.Learn(p.Request)
	}
	if !t.sealed && !isAsset(p.kind) {
		t.evidence.request(p)
		t.keep(x)
	}
	t.emit(x, false)
	switch {
	case t.step == 0 || t.rules.Classify(p.Request).IsRead():
		t.send(x)
	case !t.grant.AllowWrite:
		t.hold(x, "no-write-flag")
	case !t.grant.Site.has(p.URL):
		t.hold(x, "off-site")
	case p.unreadable:
		t.hold(x, "body-not-text")
	case t.rules.Standing(t.grant.Site.Origin, p.Request):
		t.release(x, "standing-approval")
	case t.sealed || t.declined || len(t.waiting) >= maxWaitingWrites:
		t.hold(x, "not-approved")
	default:
		t.waiting = append(t.waiting, x)
	}
}

func (t *traffic) send(x *exchange) {
	if len(t.inFlight) < maxEvents { // a request that the page cancels never leaves the map
		t.inFlight[x.request.id] = x
	}
	x.request.dropLongBody()
	x.request.follow()
}

// release sends a write, on a new connection: Chrome repeats a request when one that it has used breaks.
func (t *traffic) release(x *exchange, reason string) {
	p := x.request
	if t.grant.Trail.Allow("browser", p.Method, t.secrets.target(p.URL), reason) != nil {
		t.hold(x, "audit-log")
		return
	}
	if p.URL.Scheme == "https" && reason != "standing-approval" {
		t.tab.chrome.gate.Cut(p.URL.HostPort())
	}
	t.send(x)
}

func (t *traffic) hold(x *exchange, reason string) {
	p := x.request
	if t.held++; t.held <= maxHeldLogged {
		_ = t.grant.Trail.Refuse("browser", t.secrets.scrub(p.Method), t.secrets.target(p.URL), fault.New(fault.ApprovalRequired, reason, "held"))
	}
	x.held = true
	p.dropLongBody()
	p.hold()
	t.emit(x, true)
}

func (t *traffic) answered(p *paused) {
	t.secrets.addHeaders(p.response)
	x := t.inFlight[p.id]
	delete(t.inFlight, p.id)
	if x == nil {
		p.resume()
		return
	}
	if p.kind == "Document" && p.frame == t.tab.id {
		t.document = p
	}
	t.emit(x, true)
	if t.sealed || isAsset(p.kind) {
		p.resume()
		return
	}
	p.dropLongBody()
	t.evidence.response(p)
	if x.response = p; !x.kept || !worthSampling(p) || t.sampled+t.sampling*maxSample >= maxSampleTotal {
		p.resume()
		return
	}
	t.sampling++
	go t.sample(x, p)
}

func worthSampling(p *paused) bool {
	mediaType := effect.Request{Headers: p.response}.MediaType()
	length, _ := strconv.Atoi(p.response["content-length"])
	return p.kind != "Document" && p.status >= 200 && p.status/100 != 3 && length <= maxSampleSource &&
		(strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json") || mediaType == "text/plain")
}

// sample keeps the start of an answer. The page gets it only once it is complete.
func (t *traffic) sample(x *exchange, p *paused) {
	defer p.resume()
	var got struct {
		Body          string
		Base64Encoded bool
	}
	ctx, cancel := t.tab.lifetime(context.Background())
	defer cancel()
	_ = p.conn.Call(ctx, "", "Fetch.getResponseBody", cdp.Params{"requestId": p.id}, &got) // without one the endpoint is still learned
	body := []byte(got.Body[:min(len(got.Body), 2*maxSample)])
	if got.Base64Encoded {
		body, _ = base64.StdEncoding.AppendDecode(nil, body)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	x.sample, x.cut = string(body[:min(len(body), maxSample)]), len(body) > maxSample
	t.sampling, t.sampled = t.sampling-1, t.sampled+len(x.sample)
}

// keep records x unless one of its shape has been answered well, or is still waiting.
func (t *traffic) keep(x *exchange) {
	p := x.request
	keys := slices.Sorted(maps.Keys(pairs(p.URL.Query)))
	shape := strings.Join(append(keys, strconv.Itoa(x.route), p.URL.Path, p.kind), " ")
	switch earlier := t.byShape[shape]; {
	case earlier == nil && t.perRoute[x.route] < maxPerRoute && len(t.exchanges) < maxExchanges:
		t.perRoute[x.route]++
		t.exchanges = append(t.exchanges, x)
	case earlier != nil && earlier.response != nil && (earlier.response.status == 0 || earlier.response.status >= 400):
		t.exchanges[slices.Index(t.exchanges, earlier)] = x
	default:
		return
	}
	x.kept, t.byShape[shape] = true, x
}

func (t *traffic) routeOf(p *paused) int {
	route := strings.Join([]string{p.Method, p.URL.Origin(), pathShape(p.URL.Path), p.Operation()}, " ")
	if t.routes[route] == 0 && len(t.routes) < maxRoutes {
		t.routes[route], t.lastRoute = len(t.routes)+1, time.Now()
	}
	return t.routes[route]
}

// pathShape leaves out the segments that have digits, other than a version such as v2.
func pathShape(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if strings.ContainsAny(segment, "0123456789") && strings.TrimRight(segment, "0123456789.") != "v" {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

func isAsset(kind string) bool {
	return slices.Contains([]string{"Script", "Stylesheet", "Image", "Font", "Media", "Manifest", "TextTrack", "CSPViolationReport"}, kind)
}

func (t *traffic) emit(x *exchange, done bool) {
	if len(t.events) < maxEvents {
		t.events = append(t.events, event{abi.Event{Route: x.route, Type: x.request.kind, Done: done}, time.Now()})
	}
	select {
	case t.stirred <- struct{}{}:
	default:
	}
}

// close stops the recording, and holds the writes that were never put to the user.
func (t *traffic) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, x := range t.waiting {
		t.hold(x, "not-approved")
	}
	t.sealed, t.waiting = true, nil
}

// locked runs f with the recording held still.
func (t *traffic) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}
