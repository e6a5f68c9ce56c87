// Package fetching does the work of web_fetch, net_fetch and net_proxy_status. A fetch gets its rules, with the user's
// yes to anything extra (grant.go); takes a kept copy (copy.go) or a rendered page (render.go) where one is asked for;
// and runs the guest, which makes its requests through package hostfuncs.
package fetching

import (
	"cmp"
	"context"
	"sync"
	"time"
	"unicode/utf8"

	"airlock/host/internal/call"
	"airlock/host/internal/copies"
	"airlock/host/internal/guests"
	"airlock/host/internal/routing"
	"airlock/host/internal/signedin"
	"airlock/host/settings"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	// maxNetFetchBytes keeps net_fetch's text below the size at which DSH spills a result to a file.
	maxNetFetchBytes = 48_000
	// maxFindChars bounds the whole text of a find that sets no maxChars.
	maxFindChars = 4000
	// maxPageExtras bounds all of a page's text that is not its body or its URLs.
	maxPageExtras = 32 << 10
)

// Fetcher runs fetches. It is safe for concurrent use. Close it when done.
type Fetcher struct {
	// SignedIn is what the browser tools have returned.
	SignedIn signedin.Memory

	settings *settings.Settings
	router   *routing.Router
	runner   *guests.Runner
	browser  *browser.Browser
	// slots holds a token for each fetch in progress.
	slots       chan struct{}
	copies      copies.Store
	keepsCopies bool
	// mayRender holds the hosts whose scripts the user has agreed to run.
	mayRender sync.Map
}

// New returns a Fetcher with the router's settings. It uses renderer only for a fetch that sets render.
func New(router *routing.Router, runner *guests.Runner, renderer *browser.Browser, keepCopies bool) *Fetcher {
	return &Fetcher{
		settings: router.Settings, router: router, runner: runner, browser: renderer, keepsCopies: keepCopies,
		slots: make(chan struct{}, router.Settings.MaxConcurrentRequests),
	}
}

// Close drops the copies.
func (f *Fetcher) Close() { f.copies.Close() }

// Arguments are those of net_fetch. web_fetch has only URL.
type Arguments struct {
	URL          string
	Proxy        string
	AllowPrivate bool
	MaxBytes     int
	TimeoutMs    int
	Format       string
	Offset       *int
	MaxChars     int
	Find         string
	Section      string
	Select       string
	Pages        string
	Charset      string
	Render       bool
	Picture      bool
}

// Target is the URL, for the audit log.
func (a Arguments) Target() string { return a.URL }

// WebFetch is the web_fetch tool.
func (f *Fetcher) WebFetch(ctx context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	input := f.fetchInput(c, arguments)
	input.Redirects = f.settings.Redirects
	page, err := f.fetch(ctx, c, arguments, input)
	if err != nil {
		return nil, err
	}
	return &call.Result{Text: page.text, Structured: page.webResult()}, nil
}

// NetFetch is the net_fetch tool.
func (f *Fetcher) NetFetch(ctx context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	input := f.fetchInput(c, arguments)
	if arguments.MaxChars == 0 {
		input.MaxTextBytes = min(input.MaxTextBytes, maxNetFetchBytes)
	}
	if arguments.MaxChars == 0 && arguments.Find != "" {
		input.MaxTextChars = maxFindChars
	}
	if arguments.Picture {
		input.MaxTextBytes = max(input.MaxTextBytes-pictureLineBytes, 1)
	}
	page, err := f.fetch(ctx, c, arguments, input)
	if err != nil {
		return nil, err
	}
	result, structured := &call.Result{Text: page.text}, page.netResult()
	if arguments.Picture {
		structured.Picture, err = f.addPicture(c, page, result)
	}
	result.Structured = structured
	return result, err
}

// lowered is a limit of the settings, or less if a call asks for less.
func lowered(limit, asked int) int { return min(limit, cmp.Or(asked, limit)) }

// fetchInput joins the arguments and the settings.
func (f *Fetcher) fetchInput(c *call.Call, arguments Arguments) abi.FetchInput {
	s := f.settings
	input := abi.FetchInput{
		URL: arguments.URL, Redirects: abi.RedirectsAny, MaxRedirects: s.MaxRedirects,
		MaxBytes:     lowered(s.MaxResponseBytes, arguments.MaxBytes),
		MaxChars:     lowered(s.MaxBodyChars, arguments.MaxChars),
		MaxTextBytes: c.MaxResultBytes, Format: cmp.Or(arguments.Format, s.Format), Offset: arguments.Offset,
		Find: arguments.Find, Section: arguments.Section, Select: arguments.Select, Pages: arguments.Pages,
		Charset: arguments.Charset, Refresh: true, CanRender: f.settings.Render != settings.RenderDeny,
		Keep: f.keepsCopies && !arguments.Picture, // the text beside a picture is not the whole
	}
	if arguments.Render { // the browser has decoded it
		input.Charset = ""
	}
	if input.Format == abi.FormatOutline {
		input.Outline, input.Format = true, s.Format // its offsets are for a call that names no format
		if s.Format == abi.FormatRaw {
			input.Format = abi.FormatMain
		}
	}
	if len(f.runner.DocumentTypes()) > 0 {
		input.MaxDocumentBytes = lowered(s.MaxDocumentBytes, arguments.MaxBytes)
	}
	return input
}

func (f *Fetcher) fetch(
	ctx context.Context, c *call.Call, arguments Arguments, input abi.FetchInput,
) (*fetched, error) {
	if err := f.allowSignedInText(ctx, c, arguments); err != nil {
		return nil, err
	}
	rules, err := f.fetchRules(ctx, c, arguments)
	// The command line, which keeps no copies, answers yes for its flags. There the yes is --proxy direct.
	if err == nil && f.keepsCopies {
		err = f.router.AskIfScriptIsLost(ctx, c, rules)
	}
	if err == nil && arguments.Render {
		err = f.allowRender(ctx, c, &rules, arguments.URL)
	}
	if err != nil {
		return nil, err
	}
	release, err := f.takeSlot()
	if err != nil {
		return nil, err
	}
	defer release()

	input.Network = forGuest(&rules)
	var picture *abi.Pixels
	reading := &hostfuncs.Reading{
		PreferMarkdown: input.Format == abi.FormatMain || input.Format == abi.FormatText,
		Types:          f.runner.DocumentTypes(), DocumentBytes: input.MaxDocumentBytes,
		Convert: f.converter(c, arguments, &picture),
	}
	if input.Keep {
		reading.WriteBytes = abi.MaxRenditionBytes
	}
	grant := hostfuncs.Grant{
		Network: f.router.Network, Rules: rules, UserAgent: f.settings.UserAgent,
		Requests: input.MaxRedirects + 1, Bytes: input.MaxBytes, Reading: reading,
	}
	limit := time.Duration(lowered(f.settings.TimeoutMs, arguments.TimeoutMs)) * time.Millisecond
	input.Held, err = f.useCopy(ctx, c, arguments, &grant, limit)
	if err == nil && input.Held == nil && arguments.Render {
		input.Held, err = f.render(ctx, c, &grant, arguments.URL, limit)
	}
	if err != nil {
		return nil, err
	}
	if input.Held != nil {
		grant.Requests = 0
	}
	out, err := f.runner.Run(ctx, c, abi.ExportFetch, &input, grant, limit)
	if err == nil || out.Page != nil {
		if err := f.checkPage(&out, &input); err != nil {
			return nil, err
		}
		f.keepCopy(arguments, reading, input.Held, out.Page)
	}
	if err != nil {
		return nil, f.router.ExplainTimeout(err, rules.Proxies)
	}
	page := newFetched(&out, input.Held)
	page.picture = picture
	return page, nil
}

// forGuest is rules without the proxies' passwords.
func forGuest(rules *egress.Rules) abi.Network {
	return abi.Network{Policy: rules.Policy, Proxies: rules.Proxies.Sources}
}

// checkPage holds a guest's page to the limits, whatever it says.
func (f *Fetcher) checkPage(out *abi.Output, input *abi.FetchInput) error {
	overBudget := hostfuncs.Violation("output-budget", "its page is missing or over the limit of characters")
	page := out.Page
	if page == nil || len(page.Body) > input.MaxChars && utf8.RuneCountInString(page.Body) > input.MaxChars {
		return overBudget
	}
	extras := len(page.OCR) * len("1000,")
	for _, text := range []string{
		out.Text, page.URL, page.NextURL, page.Note, page.ContentType, page.Kind, string(page.Guarantee),
		page.Title, page.Author, page.Published,
	} {
		extras += len(text)
	}
	if page.Found != nil {
		for _, match := range page.Found.Matches {
			extras += len(match.Heading) + len(`{"heading":"","offset":0},`)
		}
	}
	if extras > maxPageExtras+3*f.settings.MaxURLLength || len(page.Rendition) > abi.MaxRenditionKeyBytes {
		return overBudget
	}
	return nil
}

func (f *Fetcher) takeSlot() (release func(), err error) {
	select {
	case f.slots <- struct{}{}:
		return func() { <-f.slots }, nil
	default:
		return nil, fault.New(fault.ConcurrencyLimit, "too-many-fetches",
			"%d fetches are in progress, which is the limit", cap(f.slots)).
			Fix("Call again when one has ended, or the user can raise the maxConcurrentRequests setting.")
	}
}
