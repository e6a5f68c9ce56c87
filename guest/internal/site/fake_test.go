package site_test

import (
	"bytes"
	"cmp"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"airlock/guest/internal/page/pagetest"
	"airlock/guest/internal/site"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	origin = "https://app.test"
	now    = "2026-03-01T10:00:00Z"
)

// world stands in for the host: it holds the playbook's file, a page to visit and a server to replay against.
type world struct {
	t    *testing.T
	site abi.Site
	file []byte
	now  string

	page      string
	exchanges []abi.Exchange
	forms     []abi.Form
	elements  []element
	// stepped holds an element, which does not show, for each id that the call's steps select.
	stepped []element

	// events are the page's requests in time, and busyUntil the end of its boot.
	events    []abi.Event
	busyUntil int
	// drawsUntil is when the page stops changing.
	drawsUntil int
	clock      int

	serve     func(abi.Request) abi.Answer
	deny      bool
	questions [][]abi.Request
	approved  []abi.Request
	sent      []abi.Request
	requests  int

	// liveForms holds the forms that each page is served with, by its URL less the origin. read lists those asked for.
	liveForms map[string][]abi.Form
	read      []string
	maxResult int
	batches   []int
	partial   bool
	saved     bytes.Buffer
}

// element is a child of the page's body. attributes alternates names and values.
type element struct {
	tag, text  string
	attributes []string
}

func button(text string) element { return element{tag: "button", text: text} }

func link(text, target string) element { return element{"a", text, []string{"href", target}} }

func snapshot(address string, elements []element) abi.Document {
	markup := "<body>"
	for _, e := range elements {
		markup += "<" + e.tag
		for pair := range slices.Chunk(e.attributes, 2) {
			markup += " " + pair[0] + `="` + html.EscapeString(pair[1]) + `"`
		}
		markup += ">" + html.EscapeString(e.text) + "</" + e.tag + ">"
	}
	document := pagetest.Snapshot(1, markup)
	document.URL, document.Base = address, address
	return document
}

func newWorld(t *testing.T, exchanges ...abi.Exchange) *world {
	w := &world{t: t, site: abi.Site{Origin: origin}, now: now, exchanges: exchanges, liveForms: map[string][]abi.Form{}}
	if len(exchanges) > 0 {
		w.recon("")
	}
	return w
}

// withPlaybook starts from endpoints that were written by hand.
func withPlaybook(t *testing.T, endpoints ...string) *world {
	w := newWorld(t)
	w.file = []byte(`{"format":"airlock-playbook","version":1,"site":"` + origin + `","endpoints":[` + strings.Join(endpoints, ",") + `]}`)
	return w
}

func asEffect(method, address string, headers map[string]string, body string) effect.Request {
	u, _ := weburl.Parse(address)
	return effect.Request{Method: method, URL: u, Headers: headers, Body: body}
}

func (w *world) Call(command abi.Command) (*abi.Result, error) {
	result := &abi.Result{}
	switch command.Name {
	case abi.CommandNavigate:
		result.Status = 200
	case abi.CommandStep:
	case abi.CommandForms:
		result.Forms = w.forms
	case abi.CommandSnapshot:
		result.Documents = []abi.Document{snapshot(origin+"/"+w.page, slices.Concat(w.elements, w.stepped))}
	case abi.CommandCapture:
		result.Capture = w.capture()
	case abi.CommandApprove:
		w.questions, w.partial = append(w.questions, command.Requests), command.Partial
		if w.deny {
			return nil, fault.New(fault.ApprovalDenied, "denied", "the user said no")
		}
		w.approved = slices.Clone(command.Requests)
	case abi.CommandReplay:
		result.Answer = w.replay(*command.Request)
	case abi.CommandReplayAll:
		w.batches = append(w.batches, len(command.Requests))
		for _, request := range command.Requests {
			result.Answers = append(result.Answers, *w.replay(request))
		}
	case abi.CommandReadForms:
		page := strings.TrimPrefix(command.URL, origin)
		w.read = append(w.read, page)
		result.Answer, result.Forms = new(w.serve(abi.Request{Method: "GET", URL: command.URL})), w.liveForms[page]
	case abi.CommandDraft:
		if record := command.Request.Record; record != nil {
			result.Answer = &abi.Answer{Status: 405, URL: record.URL}
		}
	case abi.CommandSave:
		w.saved.Write(command.Data)
		result.File = &abi.SavedFile{Path: "/downloads/items", Bytes: int64(w.saved.Len())}
	case abi.CommandResume, abi.CommandRemember:
	default:
		w.t.Fatalf("the host has no command %q", command.Name)
	}
	return result, nil
}

// capture marks the writes that the page sent as it loaded, as the host does.
func (w *world) capture() *abi.Capture {
	exchanges := slices.Clone(w.exchanges)
	for i, x := range exchanges {
		request := asEffect(x.Method, x.URL, x.Headers, x.Body)
		w.site.Rules = w.site.Rules.Learn(request)
		if x.Outcome == "" && !w.site.Rules.Classify(request).IsRead() {
			exchanges[i].Outcome, exchanges[i].Reason = abi.OutcomeSent, "page-load"
		}
	}
	return &abi.Capture{URL: origin + "/" + w.page, Title: "App", Exchanges: exchanges, Site: w.site}
}

// replay fails the test where the host would refuse: each write must be one that was approved, once.
func (w *world) replay(r abi.Request) *abi.Answer {
	if e := asEffect(r.Method, r.URL, r.Headers, r.Body); !w.site.Rules.Classify(e).IsRead() && !w.site.Rules.Standing(origin, e) {
		at := slices.IndexFunc(w.approved, func(a abi.Request) bool { return reflect.DeepEqual(a, r) })
		if at < 0 {
			w.t.Fatalf("an unapproved write was sent: %+v", r)
		}
		w.approved = slices.Delete(w.approved, at, at+1)
	}
	w.sent = append(w.sent, r)
	answer := w.serve(r)
	w.requests += 1 + answer.Requests // a test gives the number of the host's own
	answer.Requests = w.requests
	return &answer
}

func (w *world) Events(waitMs int) (*abi.Events, error) {
	w.clock += waitMs
	batch := &abi.Events{NowMs: w.clock, Busy: w.clock < w.busyUntil, ChangedMs: min(w.clock, w.drawsUntil)}
	for len(w.events) > 0 && w.events[0].AtMs <= w.clock {
		batch.Events, w.events = append(batch.Events, w.events[0]), w.events[1:]
	}
	return batch, nil
}

func (w *world) input(args string) abi.SiteInput {
	return abi.SiteInput{Site: w.site, Args: args, Playbook: abi.File{Name: "app.json", Content: w.file}, Now: w.now, MaxResultBytes: w.maxResult}
}

type tool = func(abi.SiteInput, site.Browser) (abi.Output, error)

func offline(run func(abi.SiteInput) (abi.Output, error)) tool {
	return func(in abi.SiteInput, _ site.Browser) (abi.Output, error) { return run(in) }
}

// try runs a tool, and checks that its update alone leads to the same file.
func (w *world) try(run tool, args string) (abi.Output, error) {
	w.t.Helper()
	in := w.input(args)
	w.requests, w.stepped = 0, nil
	for _, id := range regexp.MustCompile(`"#(\w+)"`).FindAllStringSubmatch(args, -1) {
		w.stepped = append(w.stepped, element{tag: "span", attributes: []string{"id", id[1], "hidden", ""}})
	}
	out, err := run(in, w)
	if out.Playbook != "" {
		in.Update = out.Update
		if merged, err := site.Merge(in); err != nil || merged.Playbook != out.Playbook {
			w.t.Fatalf("merging the update gives (%v)\n%s\nbut the call gave\n%s", err, merged.Playbook, out.Playbook)
		}
		w.file = []byte(out.Playbook)
	}
	return out, err
}

type result struct {
	*tree.Value
	text string
}

func (w *world) ok(run tool, args string) result {
	w.t.Helper()
	out, err := w.try(run, args)
	value, whole := tree.Parse(out.JSON)
	if err != nil || !whole {
		w.t.Fatalf("%s: %v; JSON %q", args, err, out.JSON)
	}
	return result{value, out.Text}
}

func (w *world) fails(run tool, args string, code fault.Code, words ...string) {
	w.t.Helper()
	if _, err := w.try(run, args); !fault.Is(err, code) {
		w.t.Errorf("%s: got %v, want %s", args, err, code)
	} else {
		mustHave(w.t, err.Error(), words...)
	}
}

func (w *world) recon(interact string) result {
	w.t.Helper()
	return w.ok(site.Recon, `{"url":"`+origin+`/","interact":`+cmp.Or(interact, "null")+`}`)
}

func (w *world) flow(args string) result {
	w.t.Helper()
	return w.ok(site.Flow, args)
}

func (w *world) replayed(args string) result {
	w.t.Helper()
	return w.ok(site.Replay, args)
}

func (w *world) endpoint(id string) result {
	w.t.Helper()
	return w.ok(offline(site.Get), `{"endpoint":"`+id+`"}`)
}

func (w *world) answers(body string) {
	w.serve = func(abi.Request) abi.Answer { return jsonAnswer(200, body) }
}

func (w *world) last() abi.Request { return w.sent[len(w.sent)-1] }

func (r result) want(t *testing.T, path, want string) {
	t.Helper()
	if got := r.At(path).String(); got != want {
		t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func mustHave(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func mustLack(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q must not be in:\n%s", word, text)
		}
	}
}

func typed(mediaType string) map[string]string { return map[string]string{"content-type": mediaType} }

func get(target, response string) abi.Exchange {
	if strings.HasPrefix(target, "/") {
		target = origin + target
	}
	return abi.Exchange{Type: "Fetch", Method: "GET", URL: target, Cookies: true, Status: 200, ResponseHeaders: typed("application/json"), Response: response}
}

func post(target, body, response string) abi.Exchange {
	x := get(target, response)
	x.Method, x.Body, x.Headers = "POST", body, typed("application/json")
	return x
}

func held(method, target, body string) abi.Exchange {
	return abi.Exchange{Type: "Fetch", Method: method, URL: origin + target, Headers: typed("application/json"), Body: body, Step: 1, Outcome: abi.OutcomeHeld}
}

func jsonAnswer(status int, body string) abi.Answer {
	return abi.Answer{Status: status, Headers: typed("application/json"), Body: body, Size: len(body)}
}

func htmlAnswer(body string) abi.Answer {
	return abi.Answer{Status: 200, URL: origin + "/", Headers: typed("text/html; charset=utf-8"), Body: body, Size: len(body)}
}

func encode(value any) string {
	data, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(data)
}
