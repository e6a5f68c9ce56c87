package abi

import (
	"net/url"
	"strings"
)

// The commands of a flow, beside those of any call that replays.
const (
	// CommandPages takes Pages, and replaces any earlier ones.
	CommandPages = "pages"
	// CommandVisit takes Step, which counts the Records of those Pages from 1. It opens that record's page and gives
	// Status. Until any other command, the guest then has step, snapshot, forms, capture and the page's events.
	CommandVisit = "visit"
	// CommandSite takes the URL of another authorised site, and gives its Site, with its playbook as Memory. A later
	// command may name that origin as its own Site.
	CommandSite = "site"
	// CommandInput gives the caller's input file, once the user agrees: a workbook as Converted, and else as Memory.
	CommandInput = "input"
)

// The limits of [Pages], and of a flow's input.
const (
	MaxPageRecords      = 500
	MaxFlowPageSteps    = 60
	MaxPagePlaceholders = 100
	MaxInputBytes       = 8 << 20
)

// Pages is the same steps on one page for each of several records.
type Pages struct {
	// URL and the texts of Steps hold {{NAME}} for each of Names. URL may be relative to the site.
	URL     string       `msgpack:"url"`
	Steps   []Step       `msgpack:"steps,omitempty"`
	Names   []string     `msgpack:"names,omitempty"`
	Records []PageRecord `msgpack:"records"`
	// Writes makes them the call's job. Otherwise their writes are held.
	Writes bool `msgpack:"writes,omitempty"`
}

// PageRecord has a value for each of the Names of its [Pages].
type PageRecord struct {
	// Key is the one that a job's plan has for it.
	Key    string   `msgpack:"key,omitempty"`
	Values []string `msgpack:"values,omitempty"`
}

// Placeholder is what stands for a value in the URL and the steps of [Pages].
func Placeholder(name string) string { return "{{" + name + "}}" }

// Texts points at the members of a step that may hold placeholders.
func (s *Step) Texts() []*string {
	return []*string{&s.Selector, &s.Name, &s.Row, &s.To, &s.Value, &s.Old, &s.Answer}
}

// For returns the URL and the steps with a record's values. Those in the URL's query are escaped.
func (p *Pages) For(record PageRecord) (address string, steps []Step) {
	var plain, escaped []string
	for i, name := range p.Names {
		plain = append(plain, Placeholder(name), record.Values[i])
		escaped = append(escaped, Placeholder(name), url.QueryEscape(record.Values[i]))
	}
	fill := strings.NewReplacer(plain...).Replace
	for _, step := range p.Steps {
		for _, text := range step.Texts() {
			*text = fill(*text)
		}
		steps = append(steps, step)
	}
	path, query, hasQuery := strings.Cut(p.URL, "?")
	address = fill(path)
	if hasQuery {
		address += "?" + strings.NewReplacer(escaped...).Replace(query)
	}
	return address, steps
}
