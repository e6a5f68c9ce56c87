package reading

import (
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/fault"
)

// section finds the one that the request names. Of several, it takes the first that ends after from.
func (r *reader) section(from int) (span, error) {
	found := r.sectionsNamed(strings.TrimSpace(r.Section))
	if len(found) == 0 {
		return span{}, r.noSection()
	}
	chosen := slices.IndexFunc(found, func(s span) bool { return s.end > from })
	if chosen < 0 {
		return span{}, fault.New(fault.InvalidArgs, "offset-past-end",
			"offset %d is past the end of the section, at %d", *r.Offset, r.chars.before(found[len(found)-1].end)).
			Fix("Leave out the offset to read the section, or the section to read on from the offset.")
	}
	later := found[chosen+1:]
	if len(later) > 0 && from <= found[chosen].start {
		var offsets []string
		for _, other := range later[:min(len(later), 5)] {
			offsets = append(offsets, strconv.Itoa(r.chars.before(other.start)))
		}
		r.note("Later sections of this name: %d. For one, add its offset: %s.", len(later), strings.Join(offsets, ", "))
	}
	return found[chosen], nil
}

// sectionsNamed tries the ways to read a name, the most exact first.
func (r *reader) sectionsNamed(name string) []span {
	title := strings.TrimSpace(strings.TrimLeft(name, "#"))
	id := strings.TrimPrefix(name, "#")
	letters := prose.Fold(title)
	ways := []func() []span{
		func() []span { return r.labelled(func(label string) bool { return label == name }) },
		func() []span { return r.titled(func(label string) bool { return label == name }) },
		func() []span { return r.anchored(func(a Anchor) bool { return a.ID == id }) },
		func() []span { return r.titled(func(label string) bool { return strings.EqualFold(label, title) }) },
		func() []span { return r.withSlug(id) },
		func() []span { return r.anchored(func(a Anchor) bool { return a.Term && endsWithName(a.ID, id) }) },
		func() []span {
			return r.titled(func(label string) bool {
				return letters != "" && strings.TrimLeft(prose.Fold(label), "0123456789") == letters
			})
		},
		func() []span {
			return r.anchored(func(a Anchor) bool { return a.Term && startsWithWords(r.label(a.At), title) })
		},
		func() []span { return r.titled(func(label string) bool { return startsWithWords(label, title) }) },
		func() []span { return r.labelled(func(label string) bool { return startsWithWords(label, title) }) },
	}
	for _, way := range ways {
		if found := way(); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (r *reader) titled(matches func(label string) bool) []span {
	var found []span
	for _, h := range r.structure().headings {
		if matches(r.label(h.start)) {
			found = append(found, h.span)
		}
	}
	return found
}

func (r *reader) anchored(matches func(Anchor) bool) []span {
	var found []span
	for _, anchor := range r.Anchors {
		if r.partAt(anchor.At).holds(anchor.At) && matches(anchor) {
			found = append(found, r.extent(anchor))
		}
	}
	return slices.Compact(found)
}

// withSlug finds what a site's script would: an id in another case or under GitHub's prefix, or a heading by its slug.
func (r *reader) withSlug(id string) []span {
	found := r.anchored(func(a Anchor) bool { return strings.EqualFold(strings.TrimPrefix(a.ID, "user-content-"), id) })
	letters := prose.Fold(id)
	if len(found) > 0 || letters == "" {
		return found
	}
	return r.titled(func(label string) bool { return prose.Fold(label) == letters })
}

// extent is the section that an id stands for. An element of one line or less only marks where that starts.
func (r *reader) extent(anchor Anchor) span {
	l := r.structure()
	if i := l.headingAt(anchor.At); i >= 0 && l.headings[i].start == anchor.At {
		return span{anchor.At, max(l.headings[i].end, anchor.End)}
	}
	if anchor.End > anchor.At && (anchor.Term || anchor.End > lineEnd(r.Text, anchor.At)+len("\n\n")) {
		return span{anchor.At, anchor.End}
	}
	return span{anchor.At, l.nextHeading(anchor.At, len(r.Text))}
}

// endsWithName reports whether name is all of id or its last parts, as "walk" is of "os.walk".
func endsWithName(id, name string) bool {
	rest, found := strings.CutSuffix(id, name)
	return found && name != "" && (rest == "" || strings.ContainsRune(".:#/", rune(rest[len(rest)-1])))
}

func startsWithWords(label, words string) bool {
	return words != "" && len(label) >= len(words) && strings.EqualFold(label[:len(words)], words) &&
		!isWordAt(label, len(words))
}

func (r *reader) noSection() error {
	failure := fault.New(fault.InvalidArgs, "no-section", "the text has no heading or id %.100q", r.Section)
	letters := prose.Fold(r.Section)
	var all, alike []string
	for _, h := range r.structure().headings {
		label := r.label(h.start)
		all = append(all, label)
		if strings.Contains(prose.Fold(label), letters) {
			alike = append(alike, label)
		}
	}
	switch {
	case len(alike) > 0:
		return failure.Fix("These headings hold those words: %s", prose.Line(strings.Join(alike, " | "), 600))
	case len(all) > 0:
		return failure.Fix("Use find, or one of its headings: %s", prose.Line(strings.Join(all, " | "), 600))
	}
	return failure.Fix("It has no headings. Use find instead.")
}

// fragmentStart is where the Fragment's section starts, or zero if it is unknown or the whole text fits.
func (r *reader) fragmentStart(fits bool) int {
	found := r.anchored(func(a Anchor) bool { return a.ID == r.Fragment })
	if len(found) == 0 {
		found = r.withSlug(r.Fragment)
	}
	if len(found) == 0 || found[0].start > r.end() {
		r.note("The page's text has no #%s, so this starts at the top.", prose.Line(r.Fragment, 60))
		return 0
	}
	if fits || found[0].start == 0 {
		return 0
	}
	r.note("This starts at the URL's #fragment; offset 0 starts at the top.")
	return found[0].start
}
