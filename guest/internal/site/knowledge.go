package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/openapi"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	// detailSize bounds one endpoint in full, and the list for a pattern.
	detailSize  = 16_000
	maxNoteSize = 2000
	maxNotes    = 50
)

// Get returns a summary of the playbook, the endpoints that fit a pattern, or one endpoint in full.
func Get(in abi.SiteInput) (abi.Output, error) {
	args, p, err := openExisting[struct {
		Endpoint string `json:"endpoint"`
	}](in)
	if err != nil {
		return abi.Output{}, err
	}
	if args.Endpoint == "" {
		hosts, unauthorized := apiHosts(p, in.Site)
		return answer(abi.Output{}, summary(p, in.Site), map[string]any{
			"site": p.Site, "updatedAt": p.UpdatedAt, "endpoints": briefs(p.Endpoints), "controls": p.Controls,
			"tokens": p.Tokens, "notes": playbook.Lines(p.Notes), "flows": p.Flows,
			"apiHosts": hosts, "unauthorizedHosts": unauthorized,
		})
	}
	e, err := p.Find(args.Endpoint)
	if err != nil && strings.Contains(args.Endpoint, "*") {
		matches := p.Matching(args.Endpoint)
		text := cmp.Or(prose.Section("Endpoints:", endpointLines(matches, in.Site), detailSize),
			"No endpoint fits that pattern.")
		return answer(abi.Output{}, text, map[string]any{"site": p.Site, "endpoints": briefs(matches)})
	}
	if err != nil {
		return abi.Output{}, err
	}
	out, err := answer(abi.Output{}, "", e)
	if detail, _ := tree.Parse(out.JSON); detail != nil {
		out.Text, _ = detail.Excerpt(detailSize)
	}
	tokens := slices.DeleteFunc(slices.Clone(p.Tokens), func(t playbook.Token) bool {
		return t.Origin != e.Origin || !slices.Contains(e.Tokens, abi.TokenUse{In: t.In, Name: t.Name})
	})
	out.Text = strings.TrimSpace(out.Text + "\n" + listLine("Replay adds", tokenLines(tokens)))
	return out, err
}

// noteArgs are also the result, with the note as it was kept.
type noteArgs struct {
	Site     string `json:"site"`
	Endpoint string `json:"endpoint,omitempty"`
	Param    string `json:"param,omitempty"`
	Note     string `json:"note"`
}

// Note keeps a remark on the site, an endpoint or one of its parameters.
func Note(in abi.SiteInput) (abi.Output, error) {
	args, p, err := openExisting[noteArgs](in)
	if err != nil {
		return abi.Output{}, err
	}
	note := playbook.Note{Text: redact.Text(strings.TrimSpace(args.Note)), Param: args.Param}
	if note.Text == "" || len([]rune(note.Text)) > maxNoteSize {
		return abi.Output{}, invalid("note-size", "a note must have 1 to %d characters", maxNoteSize).
			Fix("Keep one fact in each note.")
	}
	subject, existing := p.Site, p.Notes
	if args.Endpoint != "" {
		e, err := p.Find(args.Endpoint)
		if err != nil {
			return abi.Output{}, err
		}
		subject, existing, note.Route = e.ID, e.Notes, new(e.Route())
		if args.Param != "" {
			param, err := findParam(e, args.Param)
			if err != nil {
				return abi.Output{}, err
			}
			subject, existing, note.In = param.Name+" of "+e.ID, param.Notes, param.In
		}
	} else if args.Param != "" {
		return abi.Output{}, invalid("param-without-endpoint", "param is given without endpoint").
			Fix("Name the endpoint that has the parameter.")
	}
	if len(existing.Elements()) >= maxNotes {
		return abi.Output{}, invalid("too-many-notes", "%s already has %d notes", subject, maxNotes).
			Fix("Delete some from %s.", in.Playbook.Name)
	}
	out, err := store(in, p, playbook.Update{Note: &note})
	if err != nil {
		return out, err
	}
	args.Site, args.Note = p.Site, note.Text
	return answer(out, "Noted on "+prose.Line(subject, 400)+".", args)
}

// findParam also accepts the parameters that have no entry of their own yet: body fields, and those added by hand.
func findParam(e *playbook.Endpoint, name string) (playbook.Param, error) {
	known := playbook.Endpoint{Params: slices.Clone(e.Params)}
	for _, name := range e.PathParams() {
		known.EnsureParam(playbook.InPath, name, "")
	}
	for _, name := range e.Query {
		known.EnsureParam(playbook.InQuery, name, "")
	}
	if e.Body != nil {
		for field := range tree.From(e.Body.Shape).Members {
			known.EnsureParam(playbook.InBody, strings.TrimSuffix(field, "?"), "")
		}
	}
	var names []string
	for _, param := range known.Params {
		if param.Name == name || param.In == playbook.InBody && strings.HasPrefix(name, param.Name+".") {
			param.Name = name
			return param, nil
		}
		names = append(names, param.Name)
	}
	return playbook.Param{}, invalid("unknown-param", "%s has no parameter %.100q", e.ID, name).
		Fix("It has: %s. Leave param out to put the note on the endpoint.", prose.List(names, 400))
}

// Export returns the playbook as an OpenAPI document.
func Export(in abi.SiteInput) (abi.Output, error) {
	_, p, err := openExisting[struct{}](in)
	if err != nil {
		return abi.Output{}, err
	}
	document, err := openapi.Export(p)
	return abi.Output{Text: document, JSON: document}, err
}

// List describes every playbook. One that cannot be read is reported, and hides no other.
func List(in abi.ListInput) (abi.Output, error) {
	type entry struct {
		Site      string   `json:"site"`
		Endpoints int      `json:"endpoints"`
		UpdatedAt string   `json:"updatedAt"`
		Flows     []string `json:"flows,omitempty"`
	}
	type problem struct {
		File  string `json:"file"`
		Error string `json:"error"`
	}
	var result struct {
		Playbooks  []entry   `json:"playbooks"`
		Unreadable []problem `json:"unreadable,omitempty"`
	}
	for _, file := range in.Playbooks {
		if p, err := playbook.Read(file); err != nil {
			result.Unreadable = append(result.Unreadable, problem{file.Name, fault.From(err).Message})
		} else {
			result.Playbooks = append(result.Playbooks, entry{p.Site, len(p.Endpoints), p.UpdatedAt, flowNames(p)})
		}
	}
	slices.SortFunc(result.Playbooks, func(a, b entry) int { return cmp.Compare(a.Site, b.Site) })
	var text strings.Builder
	for _, e := range result.Playbooks {
		text.WriteString(headline(e.Site, e.Endpoints, e.UpdatedAt) + listLine("  Flows", e.Flows))
	}
	for _, unreadable := range result.Unreadable {
		fmt.Fprintf(&text, "%s: %s\n", fault.PlaybookInvalid, prose.Line(unreadable.Error, 1000))
	}
	return answer(abi.Output{}, cmp.Or(text.String(), "No playbooks yet. web_page or web_recon makes one."), result)
}
