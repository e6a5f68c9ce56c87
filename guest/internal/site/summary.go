package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// brief is an endpoint as lists give it.
type brief struct {
	ID        string   `json:"id"`
	Method    string   `json:"method"`
	Origin    string   `json:"origin"`
	Path      string   `json:"path"`
	Operation string   `json:"operation,omitempty"`
	Query     []string `json:"query"`
	Auth      string   `json:"auth"`
	Effect    string   `json:"effect,omitempty"`
	Source    string   `json:"source,omitempty"`
	Trigger   string   `json:"trigger,omitempty"`
	Stale     string   `json:"stale,omitempty"`
}

func briefs(endpoints []*playbook.Endpoint) (list []brief) {
	for _, e := range endpoints {
		list = append(list, brief{
			e.ID, e.Method, e.Origin, e.Path, e.Operation, e.Query, e.Auth, e.Effect, e.Source, e.Trigger, e.Stale,
		})
	}
	return list
}

func headline(site string, endpoints int, updatedAt string) string {
	return fmt.Sprintf("%s: %s, updated %s\n", site, prose.Count(endpoints, "endpoint"), prose.Line(updatedAt, 30))
}

// summary is what a model needs of a playbook to choose its next call.
func summary(p *playbook.Playbook, site abi.Site) string {
	const foot = `web_playbook_get gives one endpoint in full, or lists those that fit a pattern such as "*order*".`
	head := headline(p.Site, len(p.Endpoints), p.UpdatedAt) + flowSection(p) + authLine(p) + siteLines(p, site)
	endpoints := func(room int) string { return prose.Section("Endpoints:", endpointLines(p.Endpoints, site), room) }
	return fitSummary(head, endpoints, p.Controls, foot)
}

// fitSummary joins a summary's parts within summarySize. The endpoints leave the controls a quarter of the room.
func fitSummary(head string, endpoints func(room int) string, controls []playbook.Control, foot string) string {
	var lines []string
	for _, c := range controls {
		line := fmt.Sprintf("%s %q %s", cmp.Or(c.Role, "control"), c.Name, c.Selector)
		if c.Disabled {
			line += " (disabled)"
		}
		lines = append(lines, line)
	}
	head = prose.Clip(head, summarySize*2/3)
	room := summarySize - len(head) - len(foot)
	list := endpoints(room - len(prose.Section("Controls:", lines, room/4)))
	return head + list + prose.Section("Controls:", lines, room-len(list)) + foot
}

func apiHosts(p *playbook.Playbook, site abi.Site) (all, unauthorized []string) {
	for _, e := range p.Endpoints {
		all = prose.AppendNew(all, e.Origin)
		if e.Origin != site.Origin && !slices.Contains(site.APIOrigins, e.Origin) {
			unauthorized = prose.AppendNew(unauthorized, e.Origin)
		}
	}
	return all, unauthorized
}

// siteLines says what holds for the whole site.
func siteLines(p *playbook.Playbook, site abi.Site) string {
	hosts, unauthorized := apiHosts(p, site)
	if len(hosts) == 1 && hosts[0] == p.Site {
		hosts = nil
	}
	return listLine("API hosts", hosts) +
		listLine("Not authorised yet (apiOrigins of web_site_authorize)", unauthorized) +
		prose.Section("Notes:", playbook.Lines(p.Notes), 600)
}

// flowSection leads a summary, since a saved flow is the shortest way to do its job.
func flowSection(p *playbook.Playbook) string {
	const size = 1400
	lines := flowLines(p)
	for i, line := range lines { // so that as many as possible are named
		lines[i] = prose.Line(line, max(size/len(lines)-10, 100))
	}
	return prose.Section("Flows (web_flow with name and args; for many records, args.rows or input):", lines, size)
}

func listLine(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return prose.Line(label+": "+strings.Join(items, "; "), 300) + "\n"
}

func authLine(p *playbook.Playbook) string {
	lines := tokenLines(p.Tokens)
	if p.UsesCookies() {
		lines = slices.Insert(lines, 0, "cookies")
	}
	return listLine("Auth", lines)
}

func tokenLines(tokens []playbook.Token) (lines []string) {
	for _, t := range tokens {
		lines = append(lines, strings.TrimSpace(t.In+" "+t.Name+" from "+t.Source.Kind+" "+t.Source.Key))
	}
	return lines
}

func flowNames(p *playbook.Playbook) (names []string) {
	for _, saved := range p.Flows {
		names = append(names, saved.Name)
	}
	return names
}

// endpointLines keeps each id apart from its remarks, so that it can be copied.
func endpointLines(endpoints []*playbook.Endpoint, site abi.Site) (lines []string) {
	for _, e := range endpoints {
		var fields, unlabelled, needed, typed, remarks []string
		for _, param := range e.Params {
			switch {
			case param.Typed && param.Label != "":
				typed = append(typed, fmt.Sprintf("%s from %q", param.Name, param.Label))
			case param.Typed:
				typed = append(typed, param.Name)
			case param.In == playbook.InBody && param.Required:
				needed = append(needed, param.Name)
			}
			if param.In == playbook.InForm && param.Label != "" {
				fields = append(fields, param.Name)
			} else if param.In == playbook.InForm {
				unlabelled = append(unlabelled, param.Name)
			}
		}
		fields = append(fields, unlabelled...) // mostly hidden, so they are the ones to be cut
		remark := func(applies bool, text string) {
			if applies {
				remarks = append(remarks, prose.Line(text, 80))
			}
		}
		isAllowed := slices.Contains(site.Rules.Allowed, e.ID)
		remark(e.Effect == "write" && !isAllowed, "write")
		remark(e.Effect != "write" && len(e.ActsWith) > 0, "a write with "+strings.Join(e.ActsWith, " or "))
		remark(isAllowed, "set allowWrite, nobody is asked")
		remark(len(e.Query) > 0, "query: "+strings.Join(e.Query, " "))
		remark(len(fields) > 0, "form: "+strings.Join(fields, " "))
		remark(len(e.FormPages) > 0, "give only what changes")
		remark(len(typed) > 0, "typed: "+strings.Join(typed, ", "))
		remark(len(needed) > 0, "body needs: "+strings.Join(needed, " "))
		remark(e.Paging != nil, "paged")
		remark(e.Unanswered, "long poll?")
		remark(e.Stale != "", "stale")
		remark(len(e.Changes) > 0, "changed")
		remark(e.Trigger != "", "after "+e.Trigger)
		remark(e.Notes != nil, strings.Join(playbook.Lines(e.Notes), " "))
		line := e.ID
		if len(remarks) > 0 {
			line += " (" + strings.Join(remarks, "; ") + ")"
		}
		lines = append(lines, line)
	}
	return lines
}
