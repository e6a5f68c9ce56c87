package browser

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/shared/effect"
)

// The kinds of file that the profile has for a site: the record of held writes, and the mark that its
// sign-in was in sessionStorage.
const (
	heldFile    = "held"
	sessionFile = "session"
)

const maxExamples = 200

// siteNotes is what the process knows of a site beyond one run of the browser. None of it is stored.
type siteNotes struct {
	mu sync.Mutex
	// memory is the guest's.
	memory []byte
	// session holds the sessionStorage that the user's sign-in left.
	session map[string]string
	// refusedSignIn is a private origin that the sign-in window was kept from.
	refusedSignIn string
	// hasPage says that the site has an open page, and closed why its last one ended.
	hasPage  bool
	closed   string
	examples []example
}

// example is a write that a page has made.
type example struct {
	route   string
	request effect.Request
	shown   Write
}

func (b *Browser) notesOf(origin string) *siteNotes {
	notes, _ := b.notes.LoadOrStore(origin, &siteNotes{})
	return notes.(*siteNotes)
}

func (n *siteNotes) locked(f func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f()
}

func (n *siteNotes) pageClosed(why string) {
	n.locked(func() {
		if n.hasPage {
			n.hasPage, n.closed = false, why
		}
	})
}

func (n *siteNotes) recall() (memory []byte) {
	n.locked(func() { memory = n.memory })
	return memory
}

func (n *siteNotes) sessionItems() (items map[string]string) {
	n.locked(func() { items = maps.Clone(n.session) })
	return items
}

// keepSession copies a page's sessionStorage, if the page is on origin.
func (n *siteNotes) keepSession(ctx context.Context, w chrome.World, origin string) error {
	var got struct {
		Origin string
		Items  map[string]string
	}
	err := w.Run(ctx, "session", &got, map[string]string{})
	if err == nil && got.Origin == origin {
		n.locked(func() { n.session = got.Items })
	}
	return err
}

// keepExamples keeps the latest write of each route. It needs the page's lock.
func (s *pageSession) keepExamples(t *page, exchanges []exchange) {
	var posts []*exchange
	for i, x := range exchanges {
		if x.isWrite && s.grant.Site.has(x.URL) {
			posts = append(posts, &exchanges[i])
		}
	}
	if len(posts) == 0 {
		return
	}
	shown := t.describe(s.site.Tokens, posts...)
	s.notes.locked(func() {
		for i, x := range posts {
			kept := slices.DeleteFunc(s.notes.examples, func(e example) bool { return e.route == x.route() })
			s.notes.examples = kept[max(0, len(kept)-maxExamples):]
			s.notes.examples = append(s.notes.examples, example{x.route(), x.Request.Request, shown[i]})
		}
	})
}

// Examples returns, by operation, the requests to an endpoint that the site's pages have made while this process ran.
func (b *Browser) Examples(site string, id effect.ID) map[string]Write {
	notes, shown := b.notesOf(site), map[string]Write{}
	notes.locked(func() {
		for _, e := range notes.examples {
			if r := e.request; id.Matches(r.Method, r.URL, r.Operation()) {
				shown[r.Operation()] = e.shown
			}
		}
	})
	return shown
}

// SignInAdvice says why signing in to a site again may not help, if a cause is known.
func (b *Browser) SignInAdvice(site string) string {
	notes := b.notesOf(site)
	var refused string
	notes.locked(func() { refused = notes.refusedSignIn })
	if refused != "" {
		return "The sign-in window was kept from " + refused +
			", a private address. If the user signs in there, first add it to " +
			"signInOrigins with web_site_authorize (--sign-in-origin)."
	}
	if _, err := os.Stat(b.profile.File(sessionFile, site)); err == nil && len(notes.sessionItems()) == 0 {
		return "This app keeps its sign-in in sessionStorage, which lasts only within the process that opened " +
			"the window. " +
			`Sign in with web_browser_login in this same server, or tick "remember me".`
	}
	return ""
}
