package replay

import (
	"strconv"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/form"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// maxFormPages bounds the pages that are read in search of one form.
const maxFormPages = 3

// liveForm is the form that a call submits.
type liveForm struct {
	want  form.Want
	pages form.Pages
	// The rest is set once it has been read. A job keeps thousands, so of the page only its messages and the hashes of
	// its lines stay.
	filled   *form.Filled
	messages extract.Messages
	lines    []uint32
}

func (f *liveForm) pageTakes(param string) bool { return f != nil && f.pages.Takes(param) }

// IsForm reports whether the call submits a live form.
func (c *Call) IsForm() bool { return c.form != nil }

// formOf returns nil for an endpoint that is no HTML form.
func (cl *Client) formOf(p *playbook.Playbook, c *Call) (*liveForm, error) {
	e, args := c.Endpoint, c.args
	isScripts := e.Source == playbook.FromRequest && !e.IsGet() && e.Body != nil
	switch {
	case args.Form != "" && !isScripts && (e.Method != "POST" || e.Body != nil && !e.Body.IsForm()):
		return nil, invalid("not-a-form", "%s is not a form that is sent by POST", e.ID).Fix("Leave form out.")
	case args.Form == "" && !form.Is(e):
		return nil, nil
	}
	want := form.Want{
		Endpoint: e, Params: args.Params, Query: args.Query, Body: args.Body, Files: args.Files, Edits: c.edits,
		Page: args.Form,
	}
	return &liveForm{want: want, pages: form.Find(p, cl.Site, want)}, nil
}

// readForm turns the call into the submission of its record's own form, as that is now.
func (cl *Client) readForm(c *Call) error {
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
		page, forms, err := cl.readPage(address, c.args.Charset)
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
			f.messages, f.lines = messagesOf(page), hashesOf(linesOf(page))
			c.Request = abi.Request{
				Method: "POST", URL: f.filled.Action, Form: &f.filled.Submission, Files: f.filled.Files,
				Charset: c.Request.Charset, Save: c.Request.Save, Convert: c.Request.Convert, Name: c.Request.Name,
			}
			if c.NeedsApproval { // now, while its page is open
				_, err = cl.send(abi.Command{Name: abi.CommandDraft, Request: &c.Request}, 1)
			}
			return err
		}
		findings = append(findings, strings.TrimPrefix(address, cl.Site.Origin)+whyNoForm(page))
	}
	const fix = "Give form, the URL of the page that has this record's form; or run web_recon on such a page. " +
		"A form that opens on a click needs web_page."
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
		return " answered " + strconv.Itoa(page.Status)
	case page.Cut:
		return " is longer than maxResponseBytes"
	}
	if news := messagesOf(page); len(news.Errors) > 0 {
		return " has no such form, and says " + quote(news.Errors)
	}
	return " has no such form"
}

// readPage reads a page's forms. It fails as a replay of that page would.
func (cl *Client) readPage(address, charset string) (*Reply, []abi.Form, error) {
	get, err := cl.Build(&playbook.Playbook{}, nil, Args{URL: address, Charset: charset})
	if err != nil {
		return nil, nil, err
	}
	result, err := cl.send(abi.Command{Name: abi.CommandReadForms, URL: get.Request.URL, Charset: charset}, 1)
	if err != nil {
		return nil, nil, err
	}
	page := cl.replyOf(get.Request, result.Answer)
	renewed, err := cl.renewFor(get, page)
	if err != nil {
		return nil, nil, err
	} else if renewed {
		return cl.readPage(address, charset)
	}
	err = cl.failure(get, page)
	if err == nil && len(result.Forms) > 0 {
		err = page.CheckCharset() // text that was misread would be written back misread
	}
	return page, result.Forms, err
}

func quote(messages []string) string {
	return `"` + prose.Line(strings.Join(messages, " | "), 400) + `"`
}
