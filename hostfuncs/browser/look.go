package browser

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

const (
	maxNodes = 10000
	maxText  = 300
	maxURL   = 8 << 10
	// sampleWait is how long the first look waits for answers that are still arriving.
	sampleWait = 500 * time.Millisecond
)

// survey is what scripts/survey.js returns.
type survey struct {
	URL, Title string
	Forms      []abi.Form
	Links      []abi.Link
}

// look admits a command that reads the page. The first one seals the pass: nothing more is recorded,
// and every token is located, so that each can be removed from all that the guest gets.
func (s *Session) look(ctx context.Context) error {
	if err := s.checkNavigated(); err != nil {
		return err
	}
	if err := s.allow("granted"); err != nil {
		return err
	}
	egress.Doing(ctx, "reading the page")
	if s.pass.seen != nil {
		return nil
	}
	t := s.pass.traffic
	if err := s.decideWrites(ctx); err != nil {
		return err
	}
	for began, sampling := time.Now(), true; sampling && time.Since(began) < sampleWait; time.Sleep(time.Millisecond) {
		t.locked(func() { sampling = t.sampling > 0 })
	}
	t.close()
	var seen survey
	if err := t.tab.inPage(ctx, func(w world) error { return w.run(ctx, "survey", &seen) }); err != nil {
		return err
	}
	if err := s.gatherSpots(ctx); err != nil {
		return err
	}
	t.locked(func() {
		if _, err := s.grant.onSite(seen.URL); err != nil && t.document != nil { // Chrome's own error page
			seen = survey{URL: t.document.URL.String()}
		}
		s.learn(t, &seen)
	})
	s.pass.seen = &seen
	return nil
}

func (s *Session) capture(ctx context.Context, _ abi.Command) (*abi.Result, error) {
	if err := s.look(ctx); err != nil {
		return nil, err
	}
	t, seen := s.pass.traffic, s.pass.seen
	capture := &abi.Capture{URL: s.secrets.clip(seen.URL, maxURL), Title: s.secrets.clip(seen.Title, maxText), Site: s.site}
	var exchanges []exchange
	var refused []string
	t.locked(func() {
		refused = slices.Clone(t.blocked)
		for _, x := range t.exchanges {
			exchanges = append(exchanges, *x)
		}
	})
	for _, x := range exchanges {
		if len(x.request.URL.String()) <= maxURL {
			capture.Exchanges = append(capture.Exchanges, s.show(x))
		}
	}
	for origin, err := range s.chrome.gate.Failures() {
		if gate.Refusal(err) && (fault.Is(err, fault.PrivateAddress) || t.requestedOrigin(origin)) {
			refused = append(refused, origin)
		}
	}
	for _, origin := range slices.Compact(slices.Sorted(slices.Values(refused))) {
		capture.Refused = append(capture.Refused, s.secrets.scrub(origin))
	}
	return &abi.Result{Capture: capture}, nil
}

// requestedOrigin tells the page's origins from those that Chrome calls by itself.
func (t *traffic) requestedOrigin(origin string) (found bool) {
	t.locked(func() {
		found = slices.ContainsFunc(slices.Collect(maps.Keys(t.routes)), func(route string) bool { return strings.Contains(route, " "+origin+" ") })
	})
	return found
}

// show is an exchange as the guest may see it.
func (s *Session) show(x exchange) abi.Exchange {
	p := x.request
	shown := abi.Exchange{
		Type: p.kind, Method: s.secrets.scrub(p.Method), URL: s.secrets.scrub(p.URL.String()), Headers: map[string]string{},
		Cookies: p.Headers["cookie"] != "", Body: s.secrets.scrub(p.Body), Step: x.step, Held: x.held, Response: s.secrets.scrubPart(x.sample, x.cut),
	}
	for _, v := range p.values() {
		_, isToken := tokenFor(s.site.Tokens, p.URL, v.TokenUse)
		switch {
		case isToken && !slices.Contains(shown.Tokens, v.TokenUse):
			shown.Tokens = append(shown.Tokens, v.TokenUse)
		case !isToken && v.In == abi.InHeader && !secret.Named(v.Name) && !s.secrets.holds(v.Name):
			shown.Headers[v.Name] = s.secrets.clip(v.value, maxURL)
		}
	}
	if x.response != nil && x.response.status != 0 {
		shown.Status, shown.ResponseHeaders = x.response.status, x.response.shownResponse(&s.secrets)
	}
	return shown
}

func (s *Session) controls(ctx context.Context, _ abi.Command) (*abi.Result, error) {
	if err := s.look(ctx); err != nil {
		return nil, err
	}
	result := &abi.Result{}
	err := s.pass.traffic.tab.inPage(ctx, func(w world) (err error) {
		result.Nodes, result.NodeCount, err = w.accessibilityTree(ctx)
		return err
	})
	if err == nil { // the page runs on, and may have shown a token that it got since the seal
		err = s.gatherSpots(ctx)
	}
	if err != nil {
		return nil, err
	}
	result.Nodes, s.pass.nodes = result.Nodes[:min(len(result.Nodes), maxNodes)], map[int]bool{}
	for i, node := range result.Nodes {
		result.Nodes[i].Name, s.pass.nodes[node.ID] = s.secrets.clip(node.Name, maxText), true
	}
	return result, nil
}

// accessibilityTree returns the nodes that are more than text or layout, in the page's order, and counts all.
func (t *tab) accessibilityTree(ctx context.Context) (nodes []abi.Node, count int, err error) {
	type axNode struct {
		NodeID           string
		ChildIDs         []string
		Ignored          bool
		BackendDOMNodeID int
		Role, Name       struct{ Value string }
		Properties       []struct {
			Name  string
			Value struct{ Value any }
		}
	}
	var tree struct{ Nodes []*axNode }
	if err := t.call(ctx, "Accessibility.getFullAXTree", nil, &tree); err != nil || len(tree.Nodes) == 0 {
		return nil, 0, err
	}
	unvisited := map[string]*axNode{}
	for _, n := range tree.Nodes {
		unvisited[n.NodeID] = n
	}
	var visit func(id string)
	visit = func(id string) {
		n := unvisited[id]
		if n == nil {
			return
		}
		delete(unvisited, id)
		plain := slices.Contains([]string{"StaticText", "InlineTextBox", "LineBreak", "ListMarker", "RootWebArea", "generic", "none"}, n.Role.Value)
		if !n.Ignored && !plain && n.BackendDOMNodeID != 0 {
			node := abi.Node{ID: n.BackendDOMNodeID, Role: n.Role.Value, Name: n.Name.Value}
			for _, property := range n.Properties {
				node.Disabled = node.Disabled || property.Name == "disabled" && property.Value.Value == true
			}
			nodes = append(nodes, node)
		}
		for _, child := range n.ChildIDs {
			visit(child)
		}
	}
	visit(tree.Nodes[0].NodeID)
	return nodes, len(tree.Nodes), nil
}

func (s *Session) selectors(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if len(c.Nodes) > abi.MaxSelectors || slices.ContainsFunc(c.Nodes, func(id int) bool { return !s.pass.nodes[id] }) {
		return nil, hostfuncs.Violation("unknown-node", "it asked for too many selectors, or for a node that it was not given")
	}
	if err := s.look(ctx); err != nil {
		return nil, err
	}
	result := &abi.Result{}
	err := s.pass.traffic.tab.inPage(ctx, func(w world) error {
		elements := make([]any, len(c.Nodes))
		for i, node := range c.Nodes {
			var err error
			if elements[i], err = w.resolve(ctx, node); err != nil && !isRefusal(err) { // a node may have gone since
				return err
			}
		}
		return w.run(ctx, "selectors", &result.Selectors, elements...)
	})
	for i, selector := range result.Selectors {
		if s.secrets.holds(selector) {
			result.Selectors[i] = ""
		}
	}
	return result, err
}

func (s *Session) forms(ctx context.Context, _ abi.Command) (*abi.Result, error) {
	if err := s.look(ctx); err != nil {
		return nil, err
	}
	result := &abi.Result{}
	for _, form := range s.pass.seen.Forms {
		shown := abi.Form{Method: form.Method, Enctype: form.Enctype, Action: s.secrets.clip(form.Action, maxURL), Label: s.secrets.clip(form.Label, maxText)}
		for _, field := range form.Fields {
			field.Name, field.Value, field.Options = s.secrets.clip(field.Name, maxText), s.secrets.clip(field.Value, maxURL), slices.Clone(field.Options)
			for i, option := range field.Options {
				field.Options[i] = s.secrets.clip(option, maxText)
			}
			shown.Fields = append(shown.Fields, field)
		}
		result.Forms = append(result.Forms, shown)
	}
	for _, link := range s.pass.seen.Links {
		result.Links = append(result.Links, abi.Link{URL: s.secrets.clip(link.URL, maxURL), Text: s.secrets.clip(link.Text, maxText)})
	}
	return result, nil
}
