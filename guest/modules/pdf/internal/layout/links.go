package layout

import (
	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/pdf/internal/page"
)

// linkFinder gives the address under each glyph. It keeps the links of the last baseline at hand.
type linkFinder struct {
	links, onLine []page.Link
	y             float32
}

func newLinkFinder(links []page.Link) *linkFinder {
	f := &linkFinder{y: -1e9}
	for _, link := range links {
		link.URL = mdtext.Address("", link.URL)
		if link.URL != "" {
			f.links = append(f.links, link)
		}
	}
	return f
}

func (f *linkFinder) at(g *page.Glyph) string {
	if len(f.links) == 0 || g.Turn != 0 {
		return ""
	}
	if y := g.Y - 0.3*g.Size; y != f.y {
		f.y, f.onLine = y, f.onLine[:0]
		for _, link := range f.links {
			if link.Box.Top <= y && y <= link.Box.Bottom {
				f.onLine = append(f.onLine, link)
			}
		}
	}
	for i := range f.onLine {
		if box, x := &f.onLine[i].Box, g.Box.MidX(); box.Left <= x && x <= box.Right {
			return f.onLine[i].URL
		}
	}
	return ""
}
