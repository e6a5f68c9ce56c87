package pdf

import (
	"strings"
	"time"

	"airlock/guest/internal/prose"
	"airlock/guest/modules/pdf/internal/layout"
	"airlock/shared/abi"
)

const (
	// maxBookmarks and maxTitleBytes keep an outline within what the host takes.
	maxBookmarks  = 8000
	maxTitleBytes = 240
)

func describe(out *abi.Converted, document Document) {
	out.Title, out.Author = oneLine(document.Property("Title")), oneLine(document.Property("Author"))
	const day = "20060102"
	created := strings.TrimPrefix(document.Property("CreationDate"), "D:")
	if date, err := time.Parse(day, created[:min(len(created), len(day))]); err == nil {
		out.Published = date.Format(time.DateOnly)
	}
	if len(out.Outline) > maxBookmarks {
		out.Outline = out.Outline[:maxBookmarks]
		out.Notes = append(out.Notes, "The PDF has more than 8,000 bookmarks. Its outline ends there.")
	}
}

func readOutline(document Document) []abi.Bookmark {
	outline := document.Bookmarks(maxBookmarks + 1)
	for i := range outline {
		outline[i].Title = oneLine(outline[i].Title)
	}
	return outline
}

func oneLine(text string) string { return prose.Line(text, maxTitleBytes) }

// findSection returns the first bookmark of a title within some pages, and the page on which its section ends.
func findSection(outline []abi.Bookmark, title string, first, last int) (_ abi.Bookmark, end int, found bool) {
	if title == "" {
		return abi.Bookmark{}, 0, false
	}
	for _, matches := range []func(a, b string) bool{
		func(a, b string) bool { return a == b }, strings.EqualFold, layout.SameTitle,
	} {
		for i, bookmark := range outline {
			if first <= bookmark.Page && bookmark.Page <= last && matches(bookmark.Title, strings.TrimSpace(title)) {
				return bookmark, min(sectionEnd(outline[i:], last), last), true
			}
		}
	}
	return abi.Bookmark{}, 0, false
}

func sectionEnd(outline []abi.Bookmark, last int) int {
	for _, next := range outline[1:] {
		if next.Level <= outline[0].Level && next.Page >= outline[0].Page {
			return next.Page
		}
	}
	return last
}
