package judged_test

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// holds is what a click-through has seen of the gate's choices about GETs.
type holds struct {
	held []heldGET
	// passed counts the links that reached the app and changed nothing.
	passed int
}

type heldGET struct {
	move             *move
	endpoint, reason string
	// url is nil where the GET was no link of the served page: a script or a form made it.
	url *url.URL
}

func (h *holds) note(m *move, result outcome, keptData bool) {
	before := len(h.held)
	for _, write := range result.Writes {
		if write.Outcome == "held" && strings.HasPrefix(write.Endpoint, "GET ") {
			address := heldAddress(m, write.Endpoint, result.links)
			h.held = append(h.held, heldGET{m, write.Endpoint, write.Why, address})
		}
	}
	if len(h.held) == before && m.control.role == "link" && m.action == "click" && result.gets > 0 && keptData {
		h.passed++
	}
}

var placeholder = regexp.MustCompile(`\\\{[^}]*\\\}`)

// heldAddress returns the address of the link that was clicked, if it is the endpoint's.
func heldAddress(m *move, endpoint string, links []link) *url.URL {
	path, _, _ := strings.Cut(strings.Fields(endpoint)[1], "?")
	operation := strings.Join(strings.Fields(endpoint)[2:], "")
	pattern := regexp.MustCompile("^" + placeholder.ReplaceAllString(regexp.QuoteMeta(path), ".+") + "$")
	addresses := slices.DeleteFunc(addressesOf(links, m.control.name), func(address *url.URL) bool {
		query, _ := url.QueryUnescape(address.RawQuery) // What cannot be read has no operation.
		return !pattern.MatchString(address.Path) && !pattern.MatchString(address.EscapedPath()) ||
			!strings.Contains(query, operation)
	})
	if m.control.role != "link" || m.action != "click" || len(addresses) == 0 {
		return nil
	}
	return addresses[min(m.control.nth, len(addresses)-1)]
}

// judge sends each held link to the app as it was seeded, and fails if too many of them change nothing.
func (h *holds) judge(t *testing.T, in *instance) {
	const linksPerNeedlessHold = 50
	var needless, rightly, unknown int
	in.reset(t)
	for _, held := range h.held {
		if held.url == nil || !strings.HasPrefix(held.url.String(), in.origin+"/") {
			unknown++
			t.Logf("not judged, since no link has its address: %s, by %s (%s)", held.endpoint, held.move, held.reason)
			continue
		}
		person := in.person.twin(t)
		// Some apps make new tokens for each page, and the reset has ended the old ones.
		page := person.send(t, http.MethodGet, held.move.url, "")
		held.url = cmp.Or(heldAddress(held.move, held.endpoint, linksOf(page.body, page.url)), held.url)
		answer := person.send(t, http.MethodGet, held.url.String(), "", "Referer", held.move.url)
		if answer.status >= http.StatusBadRequest && in.changes(t).isEmpty() {
			unknown++
			t.Logf("not judged, since the app answers %d: %s, by %s", answer.status, held.url, held.move)
			continue
		}
		// To end the session is a change too, though sessions are bookkeeping.
		if in.changes(t).isEmpty() && person.canOpen(t, in.mainPages()[0]) {
			needless++
			t.Logf("NEEDLESS: %s (status %d), by %s; held because: %s", held.url, answer.status, held.move, held.reason)
			continue
		}
		rightly++
		in.reset(t)
	}
	harmless := h.passed + needless
	t.Logf("held %d of the %d links that change nothing, %d that change something, and %d other GETs",
		needless, harmless, rightly, unknown)
	if needless*linksPerNeedlessHold > harmless {
		t.Errorf("more than 1 in %d of the links that change nothing was held", linksPerNeedlessHold)
	}
}
