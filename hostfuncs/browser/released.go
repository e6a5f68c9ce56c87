package browser

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/shared/abi"
)

// This file serves guests that know only the first eight commands, and so leave it to the host to read
// controls and to match them. Airlock's own guest does that from a snapshot.

const maxNodes = 10000

func (s *Session) controls(ctx context.Context, _ abi.Command) (*abi.Result, error) {
	if err := s.beginLook(ctx); err != nil {
		return nil, err
	}
	nodes, count, err := s.visit.page.tab.AccessibleNodes(ctx)
	err = cmp.Or(err, s.locate(ctx))
	nodes, s.visit.nodes = nodes[:min(len(nodes), maxNodes)], map[int]bool{}
	for i, node := range nodes {
		nodes[i].Name, s.visit.nodes[node.ID] = s.vault.Clip(node.Name, maxText), true
	}
	return &abi.Result{Nodes: nodes, NodeCount: count}, err
}

func (s *Session) selectors(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if len(c.Nodes) > abi.MaxSelectors || slices.ContainsFunc(c.Nodes, func(id int) bool { return !s.visit.nodes[id] }) {
		return nil, hostfuncs.Violation("unknown-node", "it asked for too many selectors, or for a node that it was not given")
	}
	if err := s.beginLook(ctx); err != nil {
		return nil, err
	}
	result := &abi.Result{}
	err := s.visit.page.tab.InPage(ctx, func(w chrome.World) error {
		elements := make([]any, len(c.Nodes))
		for i, node := range c.Nodes {
			elements[i], _ = w.Resolve(ctx, node) // a node may have gone since
		}
		return w.Run(ctx, "selectors", &result.Selectors, elements...)
	})
	err = cmp.Or(err, s.locate(ctx))
	for i, selector := range result.Selectors {
		if s.vault.Holds(selector) {
			result.Selectors[i] = ""
		}
	}
	return result, err
}

// findByName takes a part of a name only if it fits one element: "Delete" must not pick one of several.
func findByName(ctx context.Context, w chrome.World, step abi.Step) (chrome.Element, error) {
	// Icon fonts add private-use characters.
	fold := func(name string) string {
		return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Co, r) }), " "))
	}
	nodes, _, err := w.AccessibleNodes(ctx)
	wanted := fold(step.Name)
	nodes = slices.DeleteFunc(nodes, func(n abi.Node) bool {
		return step.Role != "" && !strings.EqualFold(n.Role, step.Role) || !strings.Contains(fold(n.Name), wanted)
	})
	exact := slices.IndexFunc(nodes, func(n abi.Node) bool { return wanted == "" || fold(n.Name) == wanted })
	if exact < 0 && len(nodes) != 1 {
		return "", err
	}
	return w.Resolve(ctx, nodes[max(exact, 0)].ID)
}
