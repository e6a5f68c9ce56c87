package chrome

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/abi"
)

// Screen is what a picture of a page must cover, in its pixels. Zoom of those make one CSS pixel.
type Screen struct {
	Covers []image.Rectangle
	Zoom   float64
}

// Secrets says what a picture must not show, beside password fields and text that is drawn as dots.
type Secrets struct {
	// Own lists the only frames that may show.
	Own []Frame
	// Nodes are backend ids.
	Nodes  map[int]bool
	InText func(string) bool
}

// Shoot returns the page's window as it is, with nothing covered.
func (t *Tab) Shoot(ctx context.Context) (image.Image, error) {
	var shot struct{ Data []byte }
	if err := t.call(ctx, "Page.captureScreenshot", cdp.Params{"optimizeForSpeed": true}, &shot); err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(shot.Data))
}

// Reveal scrolls a node into the window.
func (t *Tab) Reveal(ctx context.Context, node int) error {
	return t.call(ctx, "DOM.scrollIntoViewIfNeeded", cdp.Params{"backendNodeId": node}, nil)
}

// Measure finds where the secrets are. It fails unless t is a page whose main document may show.
func (t *Tab) Measure(ctx context.Context, secrets Secrets) (screen Screen, err error) {
	isOwn := func(id string) bool {
		return slices.ContainsFunc(secrets.Own, func(f Frame) bool { return f.tab == t && f.id == id })
	}
	if t.kind != "page" || !isOwn(t.ID) {
		return screen, Problem("not-in-a-window")
	}
	var metrics struct{ VisualViewport, CSSVisualViewport struct{ ClientWidth float64 } }
	if err := t.call(ctx, "Page.getLayoutMetrics", nil, &metrics); err != nil {
		return screen, err
	}
	screen.Zoom = metrics.VisualViewport.ClientWidth / metrics.CSSVisualViewport.ClientWidth
	var s snapshot
	styles := cdp.Params{"computedStyles": []string{"display", "-webkit-text-security"}}
	if err := t.call(ctx, "DOMSnapshot.captureSnapshot", styles, &s); err != nil {
		return screen, err
	}
	for _, d := range s.Documents {
		if !isOwn(s.text(d.FrameID)) {
			continue
		}
		for _, found := range s.findSecrets(&d, secrets, isOwn) {
			cover, err := t.bounds(ctx, found.node, screen.Zoom)
			if err != nil {
				return screen, err
			}
			block, err := t.bounds(ctx, found.block, screen.Zoom)
			if err != nil {
				return screen, err
			}
			if !cover.Empty() {
				const overhang = 2 // of a glyph, past its box
				lines := image.Rect(block.Min.X, cover.Min.Y, block.Max.X, cover.Max.Y)
				screen.Covers = append(screen.Covers, cover.Union(lines).Inset(-overhang))
			}
		}
	}
	return screen, nil
}

// secretNode has backend ids. A text is covered across its block, so that the cover does not tell its length.
type secretNode struct{ node, block int }

func (s *snapshot) findSecrets(d *snapshotDocument, secrets Secrets, isOwn func(string) bool) (found []secretNode) {
	nodes := &d.Nodes
	display, isSecret := map[int]string{}, map[int]bool{}
	for i, node := range d.Layout.NodeIndex {
		if style := d.Layout.Styles[i]; len(style) == 2 {
			display[node] = s.text(style[0])
			isSecret[node] = isSecret[node] || s.text(style[1]) != "none" || secrets.InText(s.text(d.Layout.Text[i]))
		}
	}
	for node, parent := range nodes.ParentIndex {
		tag := strings.ToLower(s.text(nodes.NodeName[node]))
		fields, flags := s.element(d, node, tag, 0)
		shown := []string{s.text(nodes.NodeValue[node]), fields[1]}
		for pair := range slices.Chunk(nodes.Attributes[node], 2) {
			if slices.Contains([]string{"placeholder", "alt", "label"}, s.text(pair[0])) {
				shown = append(shown, s.text(pair[len(pair)-1]))
			}
		}
		inner, _ := nodes.ContentDocumentIndex.at(node)
		isForeign := slices.Contains([]string{"iframe", "frame", "fencedframe", "object", "embed"}, tag) &&
			(inner < 0 || !isOwn(s.text(s.Documents[inner].FrameID)))
		if !isSecret[node] && !isForeign && flags&abi.NodeSecret == 0 && !secrets.Nodes[nodes.BackendNodeID[node]] &&
			!slices.ContainsFunc(shown, secrets.InText) {
			continue
		}
		drawn := node
		for ; parent >= 0 && display[drawn] == ""; parent = nodes.ParentIndex[parent] {
			if strings.EqualFold(s.text(nodes.NodeName[parent]), "select") { // it draws its options itself
				drawn = parent
			}
		}
		_, isPseudo := nodes.PseudoType.at(drawn)
		block, isText := drawn, isPseudo || nodes.NodeType[drawn] == textNode
		for isText && nodes.ParentIndex[block] >= 0 &&
			(block == drawn || display[block] == "" || display[block] == "inline") {
			block = nodes.ParentIndex[block]
		}
		if display[drawn] != "" {
			found = append(found, secretNode{nodes.BackendNodeID[drawn], nodes.BackendNodeID[block]})
		}
	}
	return found
}

// bounds is where a node is in the window, through every frame and transform.
func (t *Tab) bounds(ctx context.Context, node int, zoom float64) (all image.Rectangle, err error) {
	var got struct{ Quads [][8]float64 }
	err = t.call(ctx, "DOM.getContentQuads", cdp.Params{"backendNodeId": node}, &got)
	for _, quad := range got.Quads {
		for corner := range slices.Chunk(quad[:], 2) {
			x, y := int(corner[0]*zoom), int(corner[1]*zoom)
			all = all.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return all, err
}
