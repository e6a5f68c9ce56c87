package site

import (
	"fmt"
	"slices"

	"airlock/guest/internal/page"
	"airlock/guest/internal/view"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// pictureReport is a result's picture, or why it has none.
type pictureReport struct {
	Path   string `json:"path,omitempty"`
	Width  int    `json:"width,omitzero"`
	Height int    `json:"height,omitzero"`
	// Scale is how many of its pixels make a CSS pixel.
	Scale   float64 `json:"scale,omitzero"`
	Problem string  `json:"problem,omitempty"`
}

// addPicture has the host add a picture of the page or of a ref, if the caller wants one, and words it. The steps have
// been taken, so a failure only leaves the picture out.
func (p *pass) addPicture(of string) (report *pictureReport, text string) {
	if of == "" || p.stepError != nil {
		return nil, ""
	}
	target, err := p.shoot(of)
	var kept *abi.Result
	command := abi.Command{Name: abi.CommandKeepPicture}
	if err == nil {
		window := p.page.Root()
		if target != nil {
			window, command.Area = windowOf(target), new(areaOf(target))
		}
		command.Marks = p.marks(window, target)
		kept, err = p.browser.Call(command)
	}
	if err != nil {
		failure := fault.From(err)
		return &pictureReport{Problem: failure.Message}, "No picture: " + failure.Message + ". " + failure.Hint + "\n"
	}
	shown := *kept.Area
	report = &pictureReport{
		Path: kept.File.Path, Width: shown.Width, Height: shown.Height, Scale: float64(kept.Zoom) / 100,
	}
	what := "the window (scroll to see the rest of a longer page)"
	if target != nil && shown == *command.Area {
		what = of
	} else if target != nil {
		what = fmt.Sprintf("the part of %s that fits the window, from its [%d, %d]", of,
			(shown.X-command.Area.X)*100/kept.Zoom, (shown.Y-command.Area.Y)*100/kept.Zoom)
	}
	return report, fmt.Sprintf("Picture of %s, %d×%d, %g px to a CSS pixel: %s\n"+
		"On it a yellow 12 marks e12, and grey covers secrets and other sites' frames.\n",
		what, shown.Width, shown.Height, report.Scale, report.Path)
}

// shoot has the window shot, until the page has no secret after the shot that it lacked before. It returns the ref's
// node in the page as it then is, or nil for the whole page.
func (p *pass) shoot(of string) (target *page.Node, err error) {
	const tries = 3
	var covered []abi.Element
	for try, isShot := 0, false; ; try++ {
		command := abi.Command{Name: abi.CommandPicture, Covers: coversOf(p.page)}
		if of != "page" {
			target, _ = p.refs.Resolve(p.page, of)
			if target == nil {
				return nil, invalid("bad-picture", "%.40q is not a ref that shows", of).Fix("Give page, or a ref.")
			}
			command.Element = new(target.Element())
		}
		switch {
		case slices.ContainsFunc(p.page.Documents, func(d *page.Document) bool { return d.Cut }):
			return nil, invalid("page-too-long", "the page is too long to be searched for secrets").
				Fix("Narrow it with its own filters or pages.")
		case isShot && slices.Equal(command.Covers, covered):
			return target, nil
		case try == tries:
			return nil, invalid("page-moved", "the page kept changing, so its secrets could not be covered").
				Fix("Ask again after a wait step.")
		}
		_, err = p.browser.Call(command)
		if err != nil && fault.From(err).Reason != "page-moved" {
			return nil, err
		}
		covered, isShot = command.Covers, err == nil
		taken, err := p.browser.Call(abi.Command{Name: abi.CommandSnapshot})
		if err != nil {
			return nil, err
		}
		p.page = page.FromSnapshot(taken.Documents)
	}
}

// marks lists the refs that can be seen in a window, or inside target if that is not nil.
func (p *pass) marks(window, target *page.Node) (marks []abi.Mark) {
	var dialogs []*page.Node
	for n := range p.page.All {
		if n.Shows && !n.IsRoot() && n.IsDialog() && windowOf(n) == window {
			dialogs = append(dialogs, n)
		}
	}
	for _, n := range view.Render(p.page, p.refs).Controls {
		area := areaOf(n)
		isInWindow := area.Y+area.Height > 0 && area.Y < window.Document.WindowHeight && windowOf(n) == window
		if !isInWindow || n == target || len(marks) == abi.MaxMarks {
			continue
		}
		isScrolledAway := n.Closest(func(at *page.Node) bool {
			isPanel := at.IsFrame() || at.Is(page.Overflows) && at.Tag != "html" && at.Tag != "body"
			return isPanel && !hasMiddleOf(areaOf(at), area)
		}) != nil
		isBehind := slices.ContainsFunc(dialogs, func(dialog *page.Node) bool {
			return n.Closest((*page.Node).IsDialog) == nil && hasMiddleOf(areaOf(dialog), area)
		})
		if !isScrolledAway && !isBehind {
			marks = append(marks, abi.Mark{Number: p.refs.Number(n), Area: area})
		}
	}
	return marks
}

// windowOf is the root of the page or the popup that a node is in.
func windowOf(n *page.Node) *page.Node {
	return n.Closest(func(at *page.Node) bool { return at.Parent == nil })
}

// areaOf is where a node is in its window.
func areaOf(n *page.Node) abi.Area {
	d, box := n.Document, n.Box
	area := abi.Area{
		X: int(box.X) - d.ScrollX, Y: int(box.Y) - d.ScrollY, Width: int(box.Width), Height: int(box.Height),
	}
	if owner := d.Root.Parent; owner != nil {
		frame := areaOf(owner)
		border := max(frame.Height-d.WindowHeight, 0) / 2
		area.X, area.Y = area.X+frame.X+border, area.Y+frame.Y+border
	}
	return area
}

func hasMiddleOf(outer, inner abi.Area) bool {
	x, y := inner.X+inner.Width/2-outer.X, inner.Y+inner.Height/2-outer.Y
	return x >= 0 && x <= outer.Width && y >= 0 && y <= outer.Height
}
