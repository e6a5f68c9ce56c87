package host

import (
	"cmp"
	"context"
	"unicode/utf8"

	"airlock/host/settings"
	"airlock/hostfuncs"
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

type fetchArguments struct {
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
}

func (c *call) webFetch(ctx context.Context, arguments fetchArguments) (*Result, error) {
	input := c.fetchInput(arguments)
	input.Redirects = c.settings.Redirects
	page, err := c.fetch(ctx, arguments, input)
	if err != nil {
		return nil, err
	}
	return &Result{Text: page.text, Structured: page.webResult()}, nil
}

func (c *call) netFetch(ctx context.Context, arguments fetchArguments) (*Result, error) {
	input := c.fetchInput(arguments)
	if arguments.MaxChars == 0 {
		input.MaxTextBytes = min(input.MaxTextBytes, maxNetFetchBytes)
	}
	if arguments.MaxChars == 0 && arguments.Find != "" {
		input.MaxTextChars = maxFindChars
	}
	page, err := c.fetch(ctx, arguments, input)
	if err != nil {
		return nil, err
	}
	return &Result{Text: page.text, Structured: page.netResult()}, nil
}

// lowered is a limit of the settings, or less if a call asks for less.
func lowered(limit, asked int) int { return min(limit, cmp.Or(asked, limit)) }

// fetchInput joins the arguments and the settings.
func (c *call) fetchInput(arguments fetchArguments) abi.FetchInput {
	s := &c.settings
	input := abi.FetchInput{
		URL: arguments.URL, Redirects: abi.RedirectsAny, MaxRedirects: s.MaxRedirects,
		MaxBytes:     lowered(s.MaxResponseBytes, arguments.MaxBytes),
		MaxChars:     lowered(s.MaxBodyChars, arguments.MaxChars),
		MaxTextBytes: c.maxResultBytes(), Format: cmp.Or(arguments.Format, s.Format), Offset: arguments.Offset,
		Find: arguments.Find, Section: arguments.Section, Select: arguments.Select, Pages: arguments.Pages,
		Charset: arguments.Charset, Refresh: true, CanRender: c.settings.Render != settings.RenderDeny,
		Keep: c.reader.keeps,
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
	if len(c.documentTypes()) > 0 {
		input.MaxDocumentBytes = lowered(s.MaxDocumentBytes, arguments.MaxBytes)
	}
	return input
}

func (c *call) fetch(ctx context.Context, arguments fetchArguments, input abi.FetchInput) (*fetched, error) {
	rules, err := c.fetchRules(ctx, arguments)
	if err == nil && arguments.Render {
		err = c.allowRender(ctx, &rules, arguments.URL)
	}
	if err != nil {
		return nil, err
	}
	release, err := c.takeSlot()
	if err != nil {
		return nil, err
	}
	defer release()

	input.Network = forGuest(&rules)
	reading := &hostfuncs.Reading{
		PreferMarkdown: input.Format == abi.FormatMain || input.Format == abi.FormatText,
		Types:          c.documentTypes(), DocumentBytes: input.MaxDocumentBytes, Convert: c.convert,
	}
	if input.Keep {
		reading.WriteBytes = abi.MaxRenditionBytes
	}
	grant := hostfuncs.Grant{
		Network: c.network, Rules: rules, UserAgent: c.settings.UserAgent,
		Requests: input.MaxRedirects + 1, Bytes: input.MaxBytes, Reading: reading,
	}
	limit := milliseconds(lowered(c.settings.TimeoutMs, arguments.TimeoutMs))
	input.Held, err = c.useCopy(ctx, arguments, &grant, limit)
	if err == nil && input.Held == nil && arguments.Render {
		input.Held, err = c.render(ctx, &grant, arguments.URL, limit)
	}
	if err != nil {
		return nil, err
	}
	if input.Held != nil {
		grant.Requests = 0
	}
	out, err := c.runGuest(ctx, abi.ExportFetch, &input, grant, limit)
	if err == nil || out.Page != nil {
		if err := c.checkPage(&out, &input); err != nil {
			return nil, err
		}
		c.keepCopy(arguments, reading, input.Held, out.Page)
	}
	if err != nil {
		return nil, c.explainTimeout(err, rules.Proxies)
	}
	return newFetched(&out, input.Held), nil
}

// checkPage holds a guest's page to the limits, whatever it says.
func (c *call) checkPage(out *abi.Output, input *abi.FetchInput) error {
	overBudget := hostfuncs.Violation("output-budget", "its page is missing or over the limit of characters")
	page := out.Page
	if page == nil || len(page.Body) > input.MaxChars && utf8.RuneCountInString(page.Body) > input.MaxChars {
		return overBudget
	}
	extras := 0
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
	if extras > maxPageExtras+3*c.settings.MaxURLLength || len(page.Rendition) > abi.MaxRenditionKeyBytes {
		return overBudget
	}
	return nil
}

func (c *call) takeSlot() (release func(), err error) {
	select {
	case c.fetches <- struct{}{}:
		return func() { <-c.fetches }, nil
	default:
		return nil, fault.New(fault.ConcurrencyLimit, "too-many-fetches",
			"%d fetches are in progress, which is the limit", cap(c.fetches)).
			Fix("Call again when one has ended, or the user can raise the maxConcurrentRequests setting.")
	}
}
