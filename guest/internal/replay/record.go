package replay

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

// jsonRecord is the record that a call changes, where the host can be asked to read it.
type jsonRecord struct {
	// isBelow says that it is read at the write's address with its id added.
	isBelow bool
	changes *tree.Value
	// lacking is the error for what the caller must give as well if it cannot be read.
	lacking   error
	isDrafted bool
}

// editsOf reads the caller's edit: {FIELD: {"old": TEXT, "new": TEXT}}.
func editsOf(args Args) (edits []abi.Edit, err error) {
	isSound := !isGiven(args.Edit) || args.Edit.Is(tree.Object)
	for field, edit := range args.Edit.Members {
		old, next := edit.Get("old"), edit.Get("new")
		isSound = isSound && old.Scalar() != "" && next.IsScalar() && len(edit.Keys) == 2 && args.Body.Get(field) == nil
		edits = append(edits, abi.Edit{Field: field, Old: old.Scalar(), New: next.Scalar()})
	}
	if !isSound {
		return nil, invalid("bad-edit",
			"edit must give old and new for each field, and body must leave that field out").
			Fix(`Write it like {"description": {"old": "Monday", "new": "Friday"}}.`)
	}
	return edits, nil
}

// findRecord sees whether the call changes a record that can be read first: by its form, or as JSON.
func (cl *Client) findRecord(p *playbook.Playbook, c *Call) (err error) {
	c.edits, err = editsOf(c.args)
	if err == nil {
		c.form, err = cl.formOf(p, c)
	}
	c.record = c.recordOf(p)
	if c.form == nil && c.record == nil {
		err = cmp.Or(err, c.checkNoEdits())
	}
	return err
}

func (c *Call) checkNoEdits() error {
	if c.edits == nil {
		return nil
	}
	return invalid("bad-edit", "%s is neither a form nor a JSON record that can be read", c.Endpoint.ID).
		Fix("Give the whole new value in body.")
}

// recordOf returns nil unless the call changes a JSON record that has an address.
func (c *Call) recordOf(p *playbook.Playbook) *jsonRecord {
	e, given := c.Endpoint, c.args.Body
	isJSON := e.Body.Is(playbook.BodyJSON) || e.Body == nil && (given != nil || c.edits != nil)
	if !isJSON || c.form != nil || e.Operation != "" || isGiven(c.args.Files) ||
		given != nil && !given.Is(tree.Object) {
		return nil
	}
	switch e.Method {
	case "PUT":
		isBelow := given.Get("id").IsScalar() && slices.ContainsFunc(p.Endpoints, func(read *playbook.Endpoint) bool {
			return read.Method == "GET" && strings.HasPrefix(read.Path, strings.TrimSuffix(e.Path, "/")+"/{")
		})
		return &jsonRecord{isBelow: isBelow}
	case "PATCH":
		return &jsonRecord{}
	case "POST":
		read := p.Lookup(effect.ID{Method: "GET", Origin: e.Origin, Path: e.Path})
		if c.edits != nil || strings.HasSuffix(e.Path, "}") && sendsWhatItReads(e, read) {
			return &jsonRecord{}
		}
	}
	return nil
}

// sendsWhatItReads tells a POST that saves a record from one that does something with it.
func sendsWhatItReads(write, read *playbook.Endpoint) bool {
	if read == nil || read.Response == nil {
		return false
	}
	record, shared := shape.Read(tree.From(read.Response.Shape)), 0
	for _, param := range write.Params {
		if record != nil && param.In == playbook.InBody && record.Fields[param.Name].Shape != nil {
			shared++
		}
	}
	return shared > 1
}

// readRecord has the host read the record and lay the changes over it. If there is none to read, the call stays as the
// caller gave it, and must then be complete.
func (cl *Client) readRecord(c *Call) error {
	record := c.record
	if record == nil || record.isDrafted || c.IsRead {
		return nil
	}
	edit := cl.requestOf(c)
	edit.Body, edit.Record = record.changes.String(), &abi.Record{URL: edit.URL, Edits: c.edits}
	if record.isBelow {
		address, query, _ := strings.Cut(edit.URL, "?")
		address = strings.TrimSuffix(address, "/") + "/" + url.PathEscape(record.changes.Get("id").Scalar())
		edit.Record.URL = strings.TrimSuffix(address+"?"+query, "?")
	}
	result, err := cl.send(abi.Command{Name: abi.CommandDraft, Request: &edit}, 1)
	if err != nil {
		return err
	}
	if result.Answer == nil {
		c.Request, record.isDrafted = edit, true
		return nil
	}
	get, err := cl.Build(&playbook.Playbook{}, nil, Args{URL: edit.Record.URL})
	if err != nil {
		return err
	}
	answer := cl.replyOf(get.Request, result.Answer)
	renewed, err := cl.renewFor(get, answer)
	switch {
	case err != nil:
		return err
	case renewed:
		return cl.readRecord(c)
	case signedOut(get, answer) != "":
		return cl.failure(get, answer)
	case c.edits != nil || answer.Status == 429 || answer.Status > 501 || answer.Status == 500 || answer.Cut:
		return fault.New(fault.ProviderError, "record-unread",
			"the record of %s could not be read (status %d). Nothing was sent", c.Endpoint.ID, answer.Status).
			Fix("Try again. If the site does not give it at that address, use web_page, or body in place of edit.")
	}
	c.record = nil
	return record.lacking
}

// renewFor has the app renew its tokens if the answer to a read calls for that, and reports whether it did.
func (cl *Client) renewFor(get *Call, answer *Reply) (bool, error) {
	if !cl.mayRefresh(answer) || signedOut(get, answer) == "" {
		return false, nil
	}
	get.Request.Refresh, cl.refreshed = true, true
	_, err := cl.exchange(get.Request)
	return true, err
}
