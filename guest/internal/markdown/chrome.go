package markdown

import "strings"

// hint is what a word in a box's names says, whatever the lexicon has learned of it.
type hint uint16

const (
	// hintNeeded is for what a reader needs and the references that the model learns from often lack.
	hintNeeded hint = 1 << iota
	// hintBeside is for what stands beside a text.
	hintBeside
	// hintMenu is for a group of links or buttons, and hintNotice for a few sentences that ask for a click.
	hintMenu
	hintNotice
	// hintComments is for what readers have written.
	hintComments
	// The rest are for the way to other pages of a list, for what warns or corrects, and for a price.
	hintPager
	hintWarning
	hintPrice
)

// hintTable is a hash table of words that is mostly empty.
type hintTable [512]struct {
	hash uint32
	hint
}

// slot is the one that holds a hash, or else the empty one where it belongs.
func (t *hintTable) slot(hash uint32) uint32 {
	at := hash >> 16 % uint32(len(t))
	for t[at].hash != hash && t[at].hint != 0 {
		at = (at + 1) % uint32(len(t))
	}
	return at
}

var hinted = func() (table hintTable) {
	for i, names := range [...]string{
		"admonition footnote footnotes endnotes sidenote references sources downloads attachments",
		"related recommended recommendations newsletter sidebar teaser footer signature ad ads advert advertisement",
		"menu submenu nav navi navbar navigation subnav topnav sidenav breadcrumb breadcrumbs toolbar topbar " +
			"masthead share sharing social skip footer sidebar related",
		"cookie cookies consent gdpr newsletter subscribe signup popup modal",
		"comment comments commentlist",
		"pagination pager paging paginator",
		"warning caution danger recall correction corrections erratum retraction retracted withdrawn deprecated",
		"price pricing",
	} {
		for name := range strings.FieldsSeq(names) {
			hash := uint32(nameStart)
			for _, c := range name {
				hash = (hash ^ uint32(c)) * hashFactor
			}
			entry := &table[table.slot(hash)]
			entry.hash, entry.hint = hash, entry.hint|1<<i
		}
	}
	return table
}()

const inChrome = inNavigation | inHeader | inFooter | inAside

// isMarked says that the markup calls a passage chrome.
func (e *evidence) isMarked(i int) bool { return e.groups[e.passages[i].box].isMarked }

// marksChrome says whether a box's tag or names speak against it, and what it holds agrees.
func (e *evidence) marksChrome(b *box, prose, likes int32) bool {
	const several, shortText = 3, 4 * proseRun
	n, total, core := e.node(b.element), e.total(), &e.boxes[e.core]
	isLinks, hasControl := n.link > n.text/2, n.holds&holdsControl != 0
	isLogo := b.end-b.first == 1 && isLinks && b.within&inChrome != 0
	holdsTitle := b.first <= e.title && e.title < b.end && e.passages[e.title].tag == tagH1 && !isLogo
	holdsCore := b.first <= core.first && core.end <= b.end
	switch {
	case holdsTitle, n.holds&holdsMain != 0, prose > max(total.prose/2, shortText):
		return false // a wrapper, or an element that was never closed
	case b.within&inMain != 0 && n.text > total.text/2:
		return false
	case b.own&inNavigation != 0:
		return true
	case likes >= several:
		return false // a part of each post or result
	case b.own&inAside != 0 && b.parent == e.core && e.core != 0 && !isLinks && core.end > b.end:
		return false // a note in the text
	case b.hints&hintBeside != 0 && !holdsCore && total.prose-prose >= max(longText, n.text-n.text/3):
		return true
	case b.own&inChrome != 0 && b.within&inArticle == 0 && (b.within&inMain == 0 || isLinks):
		return true
	case b.own&inForm != 0 && n.holds&holdsField != 0 && total.prose > 2*prose+shortText:
		return true
	}
	return b.hints&hintMenu != 0 && (isLinks || hasControl && n.text < proseRun) ||
		b.hints&hintNotice != 0 && (n.link > 0 || hasControl) && n.text < longText
}
