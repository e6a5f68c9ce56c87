package host

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
)

const (
	// maxNetFetchBytes keeps net_fetch's text below the size at which DSH spills a result to a file.
	maxNetFetchBytes = 48_000
	// maxPageExtras bounds all of a page's text that is not its body or its URL.
	maxPageExtras = 32 << 10
)

type fetchArguments struct {
	URL          string
	Proxy        string
	AllowPrivate bool
	MaxBytes     int
	TimeoutMs    int
	Format       string
	Offset       *int
	MaxChars     int
}

// WebFetchResult is the [Result.Structured] of web_fetch.
type WebFetchResult struct {
	URL        string           `json:"url"`
	StatusCode int              `json:"statusCode"`
	Body       WebFetchBody     `json:"body"`
	Truncated  bool             `json:"truncated"`
	Guarantee  policy.Guarantee `json:"guarantee"`
	Note       string           `json:"note,omitempty"`
}

// WebFetchBody is a page's content. Kind is "html" for raw HTML, and otherwise "text".
type WebFetchBody struct {
	Kind    string `json:"kind"`
	Content string `json:"content"`
}

// NetFetchResult is the [Result.Structured] of net_fetch.
type NetFetchResult struct {
	OK          bool             `json:"ok"`
	Status      int              `json:"status"`
	URL         string           `json:"url"`
	ContentType string           `json:"contentType"`
	Body        string           `json:"body"`
	Truncated   bool             `json:"truncated"`
	Redirects   int              `json:"redirects"`
	Proxy       bool             `json:"proxy"`
	ElapsedMs   int              `json:"elapsedMs"`
	Guarantee   policy.Guarantee `json:"guarantee"`
	TotalChars  int              `json:"totalChars"`
	NextOffset  int              `json:"nextOffset,omitempty"`
	Note        string           `json:"note,omitempty"`
}

func (c *call) webFetch(ctx context.Context, arguments fetchArguments) (*Result, error) {
	page, text, err := c.fetch(ctx, arguments, abi.FetchInput{Redirects: c.settings.Redirects})
	if err != nil {
		return nil, err
	}
	return &Result{Text: text, Structured: WebFetchResult{
		URL: page.URL, StatusCode: page.Status, Body: WebFetchBody{page.Kind, page.Body}, Truncated: page.Truncated, Guarantee: page.Guarantee, Note: page.Note,
	}}, nil
}

func (c *call) netFetch(ctx context.Context, arguments fetchArguments) (*Result, error) {
	input := abi.FetchInput{Redirects: abi.RedirectsAny}
	if arguments.MaxChars == 0 {
		input.MaxTextBytes = maxNetFetchBytes
	}
	page, text, err := c.fetch(ctx, arguments, input)
	if err != nil {
		return nil, err
	}
	return &Result{Text: text, Structured: NetFetchResult{
		OK: page.Status/100 == 2, Status: page.Status, URL: page.URL, ContentType: page.ContentType, Body: page.Body, Truncated: page.Truncated,
		Redirects: page.Redirects, Proxy: page.Proxied, ElapsedMs: page.ElapsedMs, Guarantee: page.Guarantee,
		TotalChars: page.TotalChars, NextOffset: page.NextOffset, Note: page.Note,
	}}, nil
}

// fetch completes input from the arguments and the settings, and returns the page and its text.
func (c *call) fetch(ctx context.Context, arguments fetchArguments, input abi.FetchInput) (*abi.Page, string, error) {
	rules, err := c.fetchRules(ctx, arguments)
	if err != nil {
		return nil, "", err
	}
	release, err := c.takeSlot()
	if err != nil {
		return nil, "", err
	}
	defer release()

	s := &c.settings
	lowered := func(limit, asked int) int { return min(limit, cmp.Or(asked, limit)) }
	input.URL, input.Network, input.MaxRedirects = arguments.URL, forGuest(&rules), s.MaxRedirects
	input.MaxBytes, input.MaxChars = lowered(s.MaxResponseBytes, arguments.MaxBytes), lowered(s.MaxBodyChars, arguments.MaxChars)
	input.Format, input.Offset = cmp.Or(arguments.Format, s.Format), arguments.Offset
	grant := hostfuncs.Grant{Network: c.network, Rules: rules, UserAgent: s.UserAgent, Requests: s.MaxRedirects + 1, Bytes: input.MaxBytes}

	out, err := c.runGuest(ctx, abi.ExportFetch, &input, grant, milliseconds(lowered(s.TimeoutMs, arguments.TimeoutMs)))
	if err != nil {
		return nil, "", c.explainTimeout(err, rules.Proxies)
	}
	page := out.Page
	if page == nil || len(page.Body) > input.MaxChars && utf8.RuneCountInString(page.Body) > input.MaxChars ||
		len(out.Text)+len(page.URL)+len(page.Note)+len(page.ContentType)+len(page.Kind)+len(page.Guarantee) > maxPageExtras+2*s.MaxURLLength {
		return nil, "", hostfuncs.Violation("output-budget", "its page is missing or over the limit of characters")
	}
	parts := []string{out.Text, page.Body}
	if page.Note != "" {
		parts = append(parts, page.Note)
	}
	return page, strings.Join(parts, "\n\n"), nil
}

func (c *call) takeSlot() (release func(), err error) {
	select {
	case c.fetches <- struct{}{}:
		return func() { <-c.fetches }, nil
	default:
		return nil, fault.New(fault.ConcurrencyLimit, "too-many-fetches", "%d fetches are in progress, which is the limit", cap(c.fetches)).
			Fix("Call again when one has ended, or the user can raise the maxConcurrentRequests setting.")
	}
}
