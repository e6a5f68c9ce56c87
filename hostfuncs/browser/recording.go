package browser

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// What a page can make the host keep between two captures. Which of it matters is for the guest to say.
const (
	maxExchanges    = 1000
	maxPerRoute     = 24
	maxRepeats      = 4
	maxRoutes       = 5000
	maxEvents       = 5000
	maxNotes        = 20
	maxRequestBody  = 64 << 10
	maxSample       = 128 << 10
	maxSampleSource = 16 << 20
	maxSampleTotal  = 6 << 20
	maxSampleTime   = time.Minute
)

// recording is what a page has done, for the guest to read. The page's lock covers it.
type recording struct {
	// stirred is signalled at each event.
	stirred   chan struct{}
	events    []event
	exchanges []*exchange
	notes     []string
	// routes numbers them for good. counts has the exchanges of each route and each URL since the last capture.
	routes, counts map[string]int
	inFlight       map[*exchange]time.Time
	lastRoute      time.Time

	lastID, sampling, sampled int
}

type event struct {
	abi.Event
	at time.Time
}

// exchange is one request of a page, with how it was judged and how it was answered.
type exchange struct {
	*chrome.Paused
	mark                          gate.Mark
	operation                     string
	id, step                      int
	effect                        effect.Effect
	context                       Context
	original                      *original
	isWrite, isCaused, heldBefore bool
	outcome, reason               string

	done, cut bool
	response  chrome.Response
	sample    string
}

func newRecording() recording {
	return recording{
		stirred: make(chan struct{}, 1), lastRoute: time.Now(),
		routes: map[string]int{}, counts: map[string]int{}, inFlight: map[*exchange]time.Time{},
	}
}

// note records the start of x. A write may pass the limit of its route, since each must be reported.
func (r *recording) note(x *exchange, keep, isWrite bool) {
	route := x.route()
	if r.routes[route] == 0 && len(r.routes) < maxRoutes {
		r.routes[route], r.lastRoute = len(r.routes)+1, time.Now()
	}
	r.emit(x)
	same := route + " " + x.URL.Path
	for _, field := range x.QueryFields() {
		same += " " + field.Name
	}
	switch {
	case !keep || isAsset(x.Kind) && !isWrite:
	case !isWrite && (r.counts[route] >= maxPerRoute || r.counts[same] >= maxRepeats):
	case len(r.exchanges) >= maxExchanges:
		r.say("The page made more requests than are kept. `airlock audit` lists its writes.")
	default:
		r.counts[route]++
		r.counts[same]++
		r.lastID++
		x.id, r.exchanges = r.lastID, append(r.exchanges, x)
	}
}

func (r *recording) began(x *exchange) {
	if len(r.inFlight) >= maxEvents { // a request that the page cancels never ends
		clear(r.inFlight)
	}
	r.inFlight[x] = time.Now()
	x.dropLongBody()
}

func (r *recording) ended(x *exchange) {
	delete(r.inFlight, x)
	x.done = true
	x.dropLongBody()
	r.emit(x)
}

// route is the method, the origin, the path without its ids, and the operation.
func (x *exchange) route() string { return x.mark.Route + " " + x.operation }

func (x *exchange) dropLongBody() {
	x.Bytes, x.FileTexts = nil, nil
	if len(x.Body) > maxRequestBody {
		x.Body = ""
	}
}

func (r *recording) emit(x *exchange) {
	if len(r.events) < maxEvents {
		r.events = append(r.events,
			event{abi.Event{Route: r.routes[x.route()], Type: x.Kind, Done: x.done}, time.Now()})
	}
	signal(r.stirred)
}

func (r *recording) say(note string) {
	if len(r.notes) < maxNotes && !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// awaits reports whether a request of one of these kinds, at most so old, has no answer yet.
func (r *recording) awaits(age time.Duration, kinds ...string) bool {
	for x, began := range r.inFlight {
		if slices.Contains(kinds, x.Kind) && time.Since(began) < age {
			return true
		}
	}
	return false
}

// sample delivers a response, and keeps the start of one that is data. The page gets that only once it is complete.
func (t *page) sample(x *exchange, r chrome.Response) {
	x.response = r
	t.ended(x)
	mediaType := r.ResponseType()
	length, _ := strconv.Atoi(r.Response["content-length"])
	isData := strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json") ||
		mediaType == "text/plain"
	isWhole := r.Status >= 200 && r.Status/100 != 3 && length <= maxSampleSource
	if x.id == 0 || !isData || !isWhole || r.Kind == "Document" || t.sampled+t.sampling*maxSample >= maxSampleTotal {
		t.judgeAnswer(x)
		r.Deliver()
		return
	}
	t.sampling++
	go func() {
		defer r.Deliver()
		ctx, cancel := context.WithTimeout(context.Background(), maxSampleTime)
		defer cancel()
		body := r.Peek(ctx, maxReadBytes)
		t.locked(func() {
			x.sample, x.cut = string(body[:min(len(body), maxSample)]), len(body) > maxSample
			t.sampling, t.sampled = t.sampling-1, t.sampled+len(x.sample)
			t.keepRead(x, body)
			t.judgeAnswer(x)
		})
	}()
}

// copy returns x as it is now, which the page cannot change.
func (x *exchange) copy() exchange {
	fixed, request := *x, *x.Paused
	fixed.Paused = &request
	return fixed
}

// drain forgets the exchanges that had ended when they were copied, and those that the page has given up.
func (r *recording) drain(given []exchange) {
	ended := map[int]bool{}
	for _, x := range given {
		ended[x.id] = x.done
	}
	r.exchanges = slices.DeleteFunc(r.exchanges, func(x *exchange) bool {
		began, sent := r.inFlight[x]
		return ended[x.id] || sent && time.Since(began) > maxSampleTime
	})
	r.sampled = 0
	clear(r.counts)
}

func isAsset(kind string) bool {
	return slices.Contains([]string{
		"Script", "Stylesheet", "Image", "Font", "Media", "Manifest", "TextTrack", "CSPViolationReport",
	}, kind)
}
