package playbook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/charset"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Open reads the playbook of the site at origin, or starts one where there is no file.
func Open(file abi.File, origin string) (*Playbook, error) {
	if file.Content == nil {
		return &Playbook{Format: Format, Version: Version, Site: origin}, nil
	}
	p, err := Read(file)
	if err == nil && p.Site != origin {
		return nil, invalid(file, "other-site", "it describes %.100s, not %s", p.Site, origin).
			Fix(`Correct its "site" and its endpoints' "origin", or move the file away.`)
	}
	return p, err
}

// Read reads a playbook as an editor may have saved it, and completes endpoints that were added by hand.
func Read(file abi.File) (*Playbook, error) {
	const moveAway = "Move the file away, then run web_recon again. It has not been changed."
	encoding, data := charset.Determine(file.Content, charset.Declared{})
	if len(file.Content)-len(data) == 2 { // the mark of UTF-16
		data, _ = encoding.NewDecoder().Bytes(data) // it replaces what it cannot decode
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, invalid(file, "empty", "it is empty").Fix(moveAway)
	}
	var p Playbook
	err := json.Unmarshal(data, &p)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, invalid(file, "syntax", "%s: %v", position(data, syntax.ByteOffset), syntax.Err).
			Fix("Correct the JSON there, and save it as UTF-8. The file has not been changed.")
	}
	if err != nil {
		p = heading(data)
	}
	switch {
	case p.Format != Format || p.Version < 1:
		return nil, invalid(file, "foreign",
			`it lacks "format": %q with a version number, so another program may have written it`, Format).Fix(moveAway)
	case p.Version > Version:
		return nil, invalid(file, "newer", "it has version %d, and this Airlock reads version %d", p.Version, Version).
			Fix("Upgrade Airlock. The file has not been changed.")
	case err != nil:
		return nil, invalid(file, "wrong-type", "%s", describeMismatch(data, err)).
			Fix("Correct that value; docs/playbooks.md gives the format. The file has not been changed.")
	}
	if err := p.complete(); err != nil {
		return nil, invalid(file, "incomplete", "%v", err).
			Fix(`Write them like "GET", "https://example.com" and "/api/items/{id}", with no query. ` +
				`The file has not been changed.`)
	}
	return &p, nil
}

// heading reads only the format and the version, since the rest may follow other rules than ours.
func heading(data []byte) Playbook {
	var head struct {
		Format  string `json:"format"`
		Version any    `json:"version"`
	}
	if json.Unmarshal(data, &head) != nil {
		return Playbook{}
	}
	version, _ := head.Version.(float64) // one of another type is reported as such, with its line
	return Playbook{Format: head.Format, Version: max(int(version), 1)}
}

func invalid(file abi.File, reason, format string, args ...any) *fault.Error {
	return fault.New(fault.PlaybookInvalid, reason,
		"cannot read the playbook %s: %s", file.Name, prose.Line(fmt.Sprintf(format, args...), 400))
}

func position(data []byte, offset int64) string {
	before := data[:min(int(offset), len(data))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func describeMismatch(data []byte, err error) string {
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Sprintf("%s: %s has the wrong type", position(data, mismatch.ByteOffset), mismatch.JSONPointer)
	}
	return err.Error()
}

func (p *Playbook) complete() error {
	site, err := weburl.Parse(p.Site)
	if err != nil {
		return fmt.Errorf("its site %q is not an origin", p.Site)
	}
	p.Site = site.Origin()
	for i, e := range p.Endpoints {
		e = cmp.Or(e, &Endpoint{})
		if !e.complete(p.Site) {
			return fmt.Errorf("endpoint number %d has the method %.20q, the origin %.100q and the path %.100q, "+
				"which make no request", i+1, e.Method, e.Origin, e.Path)
		}
	}
	// An operation that was added by hand is named in its body as another at its URL is.
	for _, e := range p.Endpoints {
		for i := 0; e.Operation != "" && e.Source == "" && e.Body == nil && i < len(p.Endpoints); i++ {
			other := p.Endpoints[i]
			envelope := other.Envelope(e.Operation)
			if envelope != nil && other.Method == e.Method && other.Origin == e.Origin && other.Path == e.Path {
				e.Body = &Body{Kind: BodyJSON, Default: envelope}
			}
		}
	}
	return nil
}

// complete derives the id from the other fields, or those from the id.
func (e *Endpoint) complete(site string) bool {
	if e.Method == "" || e.Path == "" || e.Origin == "" || e.Operation == "" && strings.Count(e.ID, " ") > 1 {
		if id, err := effect.ParseID(site, e.ID); err == nil {
			e.Method, e.Path = cmp.Or(e.Method, id.Method), cmp.Or(e.Path, id.Path)
			e.Origin, e.Operation = cmp.Or(e.Origin, id.Origin), cmp.Or(e.Operation, id.Operation)
		}
	}
	e.Method, e.Origin, e.Auth = strings.ToUpper(e.Method), cmp.Or(e.Origin, site), cmp.Or(e.Auth, "unknown")
	if e.Origin != site {
		origin, err := weburl.Parse(e.Origin)
		if err != nil {
			return false
		}
		e.Origin = origin.Origin()
	}
	e.ID = cmp.Or(e.ID, e.Route().Text(site))
	return effect.IsMethod(e.Method) && strings.HasPrefix(e.Path, "/") && !strings.ContainsAny(e.Path, "?#")
}

// Encode sorts the playbook and returns the file.
func (p *Playbook) Encode() (string, error) {
	slices.SortStableFunc(p.Endpoints, func(a, b *Endpoint) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method),
			cmp.Compare(a.Operation, b.Operation))
	})
	slices.SortStableFunc(p.Controls, func(a, b Control) int {
		return cmp.Or(cmp.Compare(a.Page, b.Page), cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(p.Flows, func(a, b Flow) int { return cmp.Compare(a.Name, b.Name) })
	data, err := Marshal(p, jsontext.WithIndent("  "))
	if err == nil && len(data) >= abi.MaxPlaybookBytes {
		return "", fault.New(fault.PlaybookInvalid, "too-large",
			"the playbook of %s would pass its limit of %d MB", p.Site, abi.MaxPlaybookBytes>>20).
			Fix("Delete the endpoints that you do not need from the file. It has not been changed.")
	}
	return data + "\n", err
}

// Marshal writes JSON in a stable order, whatever bytes a page has put into its strings.
func Marshal(value any, options ...json.Options) (string, error) {
	lenient := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	data, err := json.Marshal(value, append(options, lenient, json.Deterministic(true))...)
	return string(data), err
}
