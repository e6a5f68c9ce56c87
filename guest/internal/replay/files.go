package replay

import (
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/form"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

// attachFiles names the caller's files in the request. Their bytes never reach the guest.
func (c *Call) attachFiles() error {
	e, files := c.Endpoint, c.args.Files
	for name, value := range c.args.Body.Members {
		if param := e.Param(playbook.InForm, name); param != nil && param.Type == "file" && value.Scalar() != "" {
			return form.PathAsText(name)
		}
	}
	if !isGiven(files) {
		return nil
	}
	c.Request.Files = map[string]string{}
	for name, path := range files.Members {
		if path.Is(tree.String) && path.Text != "" {
			c.Request.Files[name] = path.Text
		}
	}
	switch {
	case !files.Is(tree.Object) || len(c.Request.Files) != len(files.Keys):
		return invalid("bad-files", "files must give one path for each field").
			Fix(`Write it like {"attachment": "/home/me/report.pdf"}.`)
	case e.IsGet():
		return invalid("bad-files", "%s takes no file", e.ID).
			Fix("Give files to the endpoint of a form that has a file field.")
	case e.Body.IsForm():
		c.Request.Headers["content-type"] = playbook.MultipartType
	case len(files.Keys) > 1 || isGiven(c.args.Body):
		return invalid("bad-files", "%s is no form, so one file is all of its body", e.ID).
			Fix("Give one file and no body.")
	default:
		c.Body, c.Request.Body = nil, ""
		if e.Headers["content-type"] == "" {
			c.Request.Headers["content-type"] = "application/octet-stream"
		}
	}
	return nil
}

// OmittedNote names the query keys of the page's own link that the call lacks, or is empty. Nobody reads a saved
// export, so a wrong one would pass unnoticed.
func (c *Call) OmittedNote() string {
	omitted := slices.DeleteFunc(slices.Clone(c.Endpoint.Query), func(key string) bool {
		return c.Query.Get(key) != nil
	})
	if c.Endpoint.Source != playbook.FromLink || len(omitted) == 0 {
		return ""
	}
	return "The page's link to this also has " + prose.List(omitted, 200) +
		", so the file may differ from the one that it gives. For that one, give the link as url."
}

// ReadDocuments has the host convert an answer that is a PDF or an Office file: to Markdown, or a sheet to rows.
func (c *Call) ReadDocuments(rows bool) error {
	convert := &abi.ConvertInput{Rows: rows}
	if pages := c.args.Pages; pages != "" {
		first, last, isRange := strings.Cut(pages, "-")
		if !isRange {
			last = first
		}
		convert.FirstPage, _ = strconv.Atoi(strings.TrimSpace(first)) // what is no number is refused below
		convert.LastPage, _ = strconv.Atoi(strings.TrimSpace(last))
		if convert.FirstPage < 1 || convert.LastPage < convert.FirstPage && last != "" {
			return invalid("bad-pages", "%.40q names no pages", pages).Fix(`Write "3" or "10-14".`)
		}
	}
	c.Request.Convert = convert
	return nil
}
