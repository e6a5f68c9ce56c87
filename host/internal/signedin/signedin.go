// Package signedin notices signed-in text on its way out in a public URL. [Memory.Keep] takes fingerprints of what a
// browser tool has returned, and [Memory.Find] looks for a telling run of it in a fetch's arguments.
//
// It stops the plain leak: words as they are, escaped, run together, in base64 or in hex. It does not stop a cipher, a
// translation, or a few words at a time.
package signedin

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/idna"

	"airlock/shared/weburl"
)

const (
	// maxWords bounds the memory, at 12 MB. The oldest results are forgotten first.
	maxWords = 500_000
	// maxAddresses bounds the links, and the hosts that callers have named. Past it, no new link is exempt.
	maxAddresses = 100_000
	// maxChecked is the longest text that is searched. A longer one counts as a find.
	maxChecked = 8 << 10
	// nearby is how many words apart the parts of a run may stand: about a table's row.
	nearby = 30
)

var seed = maphash.MakeSeed()

func fingerprint(text string) uint64 { return maphash.String(seed, text) }

// Memory holds fingerprints, and no text. The zero value is ready, and is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	results []result
	words   int
	// links holds the URLs that may be fetched as they are. named holds the hosts in callers' own arguments.
	links, named map[uint64]bool
}

type result struct {
	site  string
	words []word
}

// Found is signed-in text in a fetch's arguments.
type Found struct {
	// Run is the words, in lower case. Site is the origin that they came from.
	Run, Site string
}

var addressPattern = regexp.MustCompile(`(?i)https?://[^\s"'<>\\|]+`)

// Keep remembers the text that a call with these arguments returned from site.
func (m *Memory) Keep(site *weburl.URL, arguments, text string) {
	words := fingerprints(unescape(text), site.Host)
	words = slices.Clone(words[:min(len(words), maxWords)])
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links == nil {
		m.links, m.named = map[uint64]bool{}, map[uint64]bool{}
	}
	m.results, m.words = append(m.results, result{site.Origin(), words}), m.words+len(words)
	for m.words > maxWords {
		m.words -= len(m.results[0].words)
		m.results = slices.Delete(m.results, 0, 1)
	}
	// A caller can have its own words echoed, by an error or a search box. That makes no link of them.
	for _, u := range addressesIn(unescape(arguments)) {
		if len(m.named) < maxAddresses {
			m.named[fingerprint(u.Host)] = true
		}
	}
	for _, u := range addressesIn(unquote(text)) {
		if !m.named[fingerprint(u.Host)] && max(len(m.links), len(m.named)) < maxAddresses {
			m.links[fingerprint(u.Href())], m.links[fingerprint(u.String())] = true, true
		}
	}
}

// addressesIn reads each URL with and without the marks that may only end its sentence.
func addressesIn(text string) (found []*weburl.URL) {
	for _, address := range addressPattern.FindAllString(text, -1) {
		for _, reading := range slices.Compact([]string{address, strings.TrimRight(address, ".,;:)]}")}) {
			if u, err := weburl.Parse(reading); err == nil {
				found = append(found, u)
			}
		}
	}
	return found
}

// Allow lets u be fetched from now on, since the user has agreed to it.
func (m *Memory) Allow(u *weburl.URL) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links != nil && len(m.links) < maxAddresses {
		m.links[fingerprint(u.Href())] = true
	}
}

// Find returns a telling run in a fetch's URL or in its proxy argument, which may be empty. A URL that was a link is
// passed over, and so is text that only goes back to its own site.
func (m *Memory) Find(u *weburl.URL, proxy string) (Found, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.results) == 0 {
		return Found{}, false
	}
	leaving := proxy + " " + unicodeHost(proxy)
	if !m.links[fingerprint(u.Href())] {
		leaving += " " + strings.TrimPrefix(u.Href(), u.Scheme) + " " + unicodeHost(u.Host)
	}
	if len(leaving) > maxChecked {
		return Found{"(too long to be checked)", m.results[len(m.results)-1].site}, true
	}
	pieces := piecesOf(leaving)
	for _, r := range slices.Backward(m.results) {
		if r.site == u.Origin() && proxy == "" {
			continue
		}
		if run := tellingRun(r.words, pieces); run != "" {
			return Found{run, r.site}, true
		}
	}
	return Found{}, false
}

var punycodeLabel = regexp.MustCompile(`xn--[a-z0-9-]+`)

// unicodeHost decodes the international labels in text.
func unicodeHost(text string) string {
	decoded, _ := idna.ToUnicode(strings.Join(punycodeLabel.FindAllString(strings.ToLower(text), -1), "."))
	return decoded
}

// tellingRun returns words that stand near each other, are among the pieces, and together weigh enough.
func tellingRun(words []word, pieces map[uint64]piece) string {
	var near []int // the matches among the last words, each word once
	for i, w := range words {
		p, isThere := pieces[w.alone]
		if !isThere || w.weight == 0 {
			continue
		}
		_, follows := pieces[w.withPrevious]
		_, leads := pieces[words[min(i+1, len(words)-1)].withPrevious]
		standsOut := w.countsAlone && (p.isWhole || len(p.text) >= unlikelyByChance)
		if !follows && !leads && !standsOut {
			continue
		}
		near = slices.DeleteFunc(near, func(j int) bool { return j < i-nearby || words[j].alone == w.alone })
		near = append(near, i)
		weight := 0
		for _, j := range near {
			weight += int(words[j].weight)
		}
		if weight >= telling || len(near) >= longRun {
			var run []string
			for _, j := range near {
				run = append(run, pieces[words[j].alone].text)
			}
			return strings.Join(run, " ")
		}
	}
	return ""
}
