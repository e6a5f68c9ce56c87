package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/infer"
	"airlock/guest/internal/page"
	"airlock/guest/internal/paging"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

// Reply is an answer and what it means. Its Body is not masked, and is only for parsers: show JSON or [Reply.Text].
type Reply struct {
	abi.Answer
	// CredentialMode is include or omit.
	CredentialMode string
	MediaType      string
	// JSON is nil for an answer of another kind. It is masked. Whole says that it is complete.
	JSON  *tree.Value
	Whole bool
	// Changes lists how the answer differs from the playbook's shape.
	Changes []string
	// Notes are sentences for the caller.
	Notes []string
	// Outcome is a write's: [Done], [Failed] or [Unknown]. Evidence says in a few words what shows it.
	Outcome, Evidence string

	// charset is the caller's, and isRows says that a converted document is CSV.
	charset string
	isRows  bool
	page    *extract.Page
	// unmasked is JSON as it came, since a cursor may look like a secret.
	unmasked *tree.Value
	// accepted says that a form was taken, whatever became of the page that it led to.
	accepted bool
}

func (cl *Client) replyOf(request abi.Request, answer *abi.Answer) *Reply {
	cl.Millis, cl.Requests = max(cl.Millis, answer.NowMs), max(cl.Requests, answer.Requests)
	r := &Reply{Answer: *answer, CredentialMode: "include", charset: request.Charset}
	r.MediaType = prose.Line(infer.MediaType(answer.Headers), 100)
	if request.OmitCredentials {
		r.CredentialMode = "omit"
	}
	if len(r.Posted) > 0 {
		r.Notes = append(r.Notes, "The app was loaded to renew its tokens, and sent: "+prose.List(r.Posted, 300))
	}
	if document := r.Converted; document != nil {
		r.Body, r.Binary, r.isRows = document.Text, false, request.Convert != nil && request.Convert.Rows
		r.Notes = append(r.Notes, document.Notes...)
		var omitted []string
		for _, part := range document.Omitted {
			omitted = append(omitted, part.Label)
		}
		if omitted != nil {
			r.Notes = append(r.Notes, prose.Line("Left out: "+strings.Join(omitted, "; "), 600)+".")
		}
		return r
	}
	if strings.HasPrefix(r.Body, "<") {
		return r
	}
	r.JSON, r.Whole = infer.ParseAnswer(r.Body)
	// Text that only starts like JSON, or is a bare word or number, is text.
	if !strings.HasSuffix(r.MediaType, "json") && (r.JSON.IsScalar() || !r.Whole && !r.Cut) {
		r.JSON = nil
	}
	r.unmasked, r.JSON = r.JSON, redact.Value(r.JSON)
	return r
}

// PagingSample is what leads from this answer to the next page. It is not masked, and only for making that request.
func (r *Reply) PagingSample(c *Call) paging.Sample {
	sample := paging.Sample{Query: c.Query, Body: c.Body, Answer: r.unmasked, Link: r.Headers["link"]}
	if c.Endpoint.Body != nil {
		sample.Document = c.Endpoint.Body.Document
	}
	return sample
}

// withoutSecretColumns is the text of a file, less the cells that a flow would mask in its rows.
func (r *Reply) withoutSecretColumns() string {
	if r.Converted != nil && !r.isRows {
		return redact.MarkdownTables(r.Body)
	}
	const sampleSize, longestName = 8 << 10, 4
	rows, _, _ := extract.CSV(prose.Clip(r.Body, sampleSize), true) // a file that is cut gives no error
	columns := strings.Split(rows.Layout, "\n")
	// The first line of any other text is no header.
	if !strings.Contains(r.MediaType, "csv") && len(columns) < 2 {
		return r.Body
	}
	isSentence := func(name string) bool { return len(strings.Fields(name)) > longestName }
	return redact.CSV(r.Body, slices.DeleteFunc(columns, isSentence))
}

// Worked reports whether the site did what was asked.
func (r *Reply) Worked() bool {
	return r.Outcome != Failed && (r.accepted || r.Status/100 == 2 && !infer.IsFailure(r.JSON))
}

// IsCut reports whether only the start of the answer was read.
func (r *Reply) IsCut() bool { return r.Cut || r.JSON != nil && !r.Whole }

// IsHTML reports whether the answer is a page.
func (r *Reply) IsHTML() bool {
	return r.JSON == nil && r.Converted == nil && r.File == nil &&
		(r.MediaType == "text/html" || r.MediaType == "application/xhtml+xml")
}

// IsTable reports whether the answer may be CSV, which servers send under many types.
func (r *Reply) IsTable() bool {
	if r.Converted != nil {
		return r.isRows && r.MediaType != "application/pdf"
	}
	return !r.Binary && !strings.HasPrefix(strings.TrimSpace(r.Body), "<")
}

// Page parses an answer that is HTML, once.
func (r *Reply) Page() (*extract.Page, error) {
	if r.page == nil {
		parsed, err := page.FromHTML(r.Body, r.URL)
		if err != nil {
			return nil, err
		}
		r.page = &extract.Page{Page: parsed}
	}
	return r.page, nil
}

// Unread says what part of a document was not converted, and how to get it. It is empty if there is none.
func (r *Reply) Unread() string {
	switch document := r.Converted; {
	case r.Unconverted != "":
		return "Its text was not read: " + r.Unconverted + "."
	case document != nil && document.NextPage > 0:
		return fmt.Sprintf(`Only pages %d to %d of %d were read; pages "%d-%[3]d" reads the rest.`, document.FirstPage,
			document.LastPage, document.TotalPages, document.NextPage)
	case document != nil && document.Cut:
		return "Only the start of the document was read; web_replay's save gets all of it."
	}
	return ""
}

// PartialFailure returns the first error of a GraphQL answer that also has data.
func (r *Reply) PartialFailure() string {
	problem := r.JSON.Get("errors")
	if !problem.Is(tree.Array) || len(problem.Items) == 0 || r.JSON.Get("data") == nil || !r.Worked() {
		return ""
	}
	first := problem.Items[0]
	return prose.Line(cmp.Or(first.Get("message").Scalar(), first.Scalar(), first.String()), 200)
}
