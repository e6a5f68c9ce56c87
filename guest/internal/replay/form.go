package replay

import (
	"strings"

	"airlock/guest/internal/form"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// maxFormPages bounds the pages that are read in search of one form.
const maxFormPages = 3

// liveForm is the form that a call submits.
type liveForm struct {
	want  form.Want
	pages form.Pages
	// page and filled are set once it has been read.
	page   *Reply
	filled *form.Filled
}

func (f *liveForm) pageTakes(param string) bool { return f != nil && f.pages.Takes(param) }

// IsForm reports whether the call submits a live form.
func (c *Call) IsForm() bool { return c.form != nil }

// Given is the body by which to tell the call from others: of a live form, only what the caller gave.
func (c *Call) Given() *tree.Value {
	if c.form != nil {
		return c.args.Body
	}
	return c.Body
}

// formOf returns nil for an endpoint that is no HTML form.
func (s *Session) formOf(p *playbook.Playbook, e *playbook.Endpoint, args Args) (*liveForm, error) {
	if args.Form != "" {
		if e.Method != "POST" ||
			e.Body != nil && e.Body.Kind != playbook.BodyForm && e.Body.Kind != playbook.BodyMultipart {
			return nil, invalid("not-a-form", "%s is not a form that is sent by POST", e.ID).Fix("Leave form out.")
		}
	} else if !form.Is(e) {
		return nil, nil
	}
	want := form.Want{
		Endpoint: e, Params: args.Params, Query: args.Query, Body: args.Body, Files: args.Files, Page: args.Form,
	}
	return &liveForm{want: want, pages: form.Find(p, s.Site, want)}, nil
}

// readForm turns the call into the submission of its record's own form, as that is now.
func (s *Session) readForm(c *Call) error {
	f := c.form
	if f == nil || f.filled != nil {
		return nil
	}
	if len(f.pages.URLs) == 0 && c.IsRead {
		c.form = nil // a search corrupts nothing, whatever it leaves out
		return nil
	}
	f.want.OnlyReads = c.IsRead
	var findings []string
	for _, address := range f.pages.URLs[:min(len(f.pages.URLs), maxFormPages)] {
		page, forms, err := s.readPage(address, c.args.Charset)
		if err != nil {
			return err
		}
		if page.Worked() && !page.Cut {
			f.filled, err = form.Fill(forms, f.want, address)
			if err != nil {
				return err
			}
		}
		if f.filled != nil {
			f.page = page
			c.Request = abi.Request{
				Method: "POST", URL: f.filled.Action, Form: &f.filled.Submission, Files: f.filled.Files,
				Charset: c.Request.Charset, Save: c.Request.Save, Convert: c.Request.Convert,
			}
			return nil
		}
		findings = append(findings, strings.TrimPrefix(address, s.Site.Origin)+whyNoForm(page))
	}
	const fix = "Give form, the URL of the page that has this record's form; or run web_recon on such a page. " +
		"A form that script builds needs web_page."
	if len(findings) == 0 {
		return invalid("form-page-unknown", "the page that has the form of %s is not known%s. Nothing was sent",
			c.Endpoint.ID, f.pages.Lacking()).Fix(fix)
	}
	return fault.New(fault.ProviderError, "form-not-found",
		"the form of %s was not found: %s. Nothing was sent", c.Endpoint.ID, strings.Join(findings, "; ")).Fix(fix)
}

func whyNoForm(page *Reply) string {
	switch {
	case !page.Worked():
		return " answered " + tree.Int(page.Status).Text
	case page.Cut:
		return " is longer than maxResponseBytes"
	}
	if news := messagesOf(page); len(news.Errors) > 0 {
		return " has no such form, and says " + quote(news.Errors)
	}
	return " has no such form"
}

// readPage reads a page's forms. It fails as a replay of that page would.
func (s *Session) readPage(address, charset string) (*Reply, []abi.Form, error) {
	get, err := s.Build(&playbook.Playbook{}, nil, Args{URL: address, Charset: charset})
	if err != nil {
		return nil, nil, err
	}
	s.Requests++
	result, err := s.Browser.Call(abi.Command{Name: abi.CommandReadForms, URL: get.Request.URL, Charset: charset})
	if err != nil {
		return nil, nil, err
	} else if result.Answer == nil {
		return nil, nil, badReply()
	}
	page := s.replyOf(get.Request, result.Answer)
	if s.mayRefresh(page) && signedOut(get, page) != "" {
		get.Request.Refresh, s.refreshed = true, true
		if _, err := s.exchange(get.Request); err != nil {
			return nil, nil, err
		}
		return s.readPage(address, charset)
	}
	if err := s.failure(get, page); err != nil {
		return nil, nil, err
	}
	// Text that was misread would be written back misread.
	if len(result.Forms) > 0 {
		err = page.CheckCharset()
	}
	return page, result.Forms, err
}

func quote(messages []string) string {
	return `"` + prose.Line(strings.Join(messages, " | "), 400) + `"`
}
