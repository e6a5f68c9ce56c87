package browser

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

const (
	// providerWait is how long a sign-in provider has to send the page back.
	providerWait = 5 * time.Second
)

// survey is what scripts/form.js returns.
type survey struct {
	URL, Title, Heading string
	Forms               []abi.Form
	// Charsets has each form's accept-charset.
	Charsets []string
	Served   int
}

// frames returns the page's documents, if its main one is the site's or an error page.
func (s *pageSession) frames(ctx context.Context) (frames []chrome.Frame, err error) {
	t := s.page
	for began := time.Now(); ; {
		var provider string
		t.locked(func() { provider = t.provider })
		if provider == "" {
			break
		}
		if time.Since(began) > providerWait {
			t.locked(func() { t.strayed = provider })
			return nil, fault.New(fault.SessionExpired, "signed-out",
				"%s sent the page to sign in at %s, whose session has ended too", s.site.Origin, provider).
				Fix("Ask the user to sign in again: web_browser_login (airlock login).")
		}
		if err := chrome.Sleep(ctx, eventBatch); err != nil {
			return nil, err
		}
	}
	err = chrome.Retry(ctx, func() (err error) {
		frames, err = t.tab.Frames(ctx)
		return err
	})
	// Another site's service worker can serve its page with no request for the host to refuse.
	if err == nil && frames[0].Origin != "" && !s.owns(frames[0]) {
		err = offSite(frames[0].Origin, "%s is not an authorised origin of this site")
	}
	return frames, err
}

// owns reports whether a document is the site's. No other is read or acted on: it may be signed in too.
func (s *pageSession) owns(f chrome.Frame) bool {
	return slices.Contains(s.grant.Site.origins(), f.Origin)
}

// inFrames runs work in each of the site's documents. A frame may go at any time, and is then passed over.
func (s *pageSession) inFrames(ctx context.Context, work func(chrome.Frame, chrome.World) error) error {
	return chrome.Retry(ctx, func() error {
		frames, err := s.frames(ctx)
		for i, f := range frames {
			if err != nil || !s.owns(f) {
				continue
			}
			w, failure := f.World(ctx)
			if failure == nil {
				failure = work(f, w)
			}
			if i == 0 {
				err = failure
			}
		}
		return cmp.Or(err, context.Cause(ctx))
	})
}

// locate finds every token that the page now has or has sent, so that each can be masked, and adds those
// that it sent to the site's record. It comes after the page is read and before anything is handed over.
func (s *pageSession) locate(ctx context.Context, more ...abi.Token) error {
	t := s.page
	spots, err := s.readCookies(ctx)
	if err != nil {
		return err
	}
	err = s.inFrames(ctx, func(f chrome.Frame, w chrome.World) error {
		var found []credentials.Spot
		err := w.Run(ctx, "spots", &found, map[string]any{})
		credentials.Hide(s.vault, found, s.site.Tokens)
		if f.Origin == s.site.Origin && !f.Popup && err == nil && len(s.notes.sessionItems()) > 0 {
			err = s.notes.keepSession(ctx, w, s.site.Origin) // the app may have renewed its token
		}
		// Replay reads only the storage of the site's own origin, and only pages that have a URL.
		spots = append(spots, slices.DeleteFunc(found, func(p credentials.Spot) bool {
			isStored := credentials.IsStored(abi.Token{Source: p.TokenSource})
			return !strings.HasPrefix(p.Page, "http") || f.Origin != s.site.Origin && isStored
		})...)
		return err
	})
	t.locked(func() {
		t.locator.Saw(spots)
		found := t.locator.Locate(s.vault, s.site.Tokens)
		for _, token := range found {
			if token.Source.Kind == abi.SourceApp {
				s.run.known[credentials.KeyOf(token)] = t.locator.Latest(token)
			}
		}
		s.site.Tokens = credentials.Merge(s.vault, s.site, t.url, append(found, more...))
		merged := effect.MergeGraphQL(s.site.Rules.GraphQL, t.rules.GraphQL...)
		s.site.Rules.GraphQL = slices.DeleteFunc(merged, func(g effect.GraphQLURL) bool {
			texts := slices.Concat([]string{g.URL}, g.QueryKeys, slices.Collect(maps.Keys(g.Mutations)))
			return slices.ContainsFunc(texts, s.vault.Holds)
		})
	})
	return err
}

// beginLook admits a command that reads the page.
func (s *pageSession) beginLook(ctx context.Context) error {
	if err := s.allow("granted"); err != nil {
		return err
	}
	egress.Doing(ctx, "reading the page")
	s.askAboutWrites(ctx)
	return nil
}

func (s *pageSession) snapshot(ctx context.Context, _ abi.Command) (*abi.Result, error) {
	if err := s.beginLook(ctx); err != nil {
		return nil, err
	}
	var frames, own []chrome.Frame
	var contents []chrome.Content
	err := chrome.Retry(ctx, func() (err error) {
		// The frames come first: if one navigates meanwhile, its elements are stale and never wrong.
		frames, err = s.frames(ctx)
		if err == nil {
			own = slices.DeleteFunc(slices.Clone(frames), func(f chrome.Frame) bool { return !s.owns(f) })
			contents, err = chrome.Snapshot(ctx, own)
		}
		return err
	})
	if err == nil {
		err = s.locate(ctx)
	}
	if err != nil {
		return nil, err
	}
	numbers := s.number(frames)
	result := &abi.Result{}
	for _, f := range frames {
		document := abi.Document{URL: f.Origin}
		if at := slices.Index(own, f); at >= 0 {
			content := contents[at]
			document = content.Document
			document.URL = f.URL
			if content.OwnerNode != 0 {
				document.Owner = &abi.Element{Document: numbers[own[content.Parent].Loader], Node: content.OwnerNode}
			}
		}
		document.ID, document.Popup = numbers[f.Loader], f.Popup
		result.Documents = append(result.Documents, document)
	}
	return result, nil
}

// number gives each document its number, by its loader, and forgets those that have gone.
func (s *pageSession) number(frames []chrome.Frame) map[string]int {
	t, numbers := s.page, map[string]int{}
	for number, loader := range t.documents {
		numbers[loader] = number
	}
	clear(t.documents)
	for _, f := range frames {
		if numbers[f.Loader] == 0 {
			numbers[f.Loader] = int(s.browser.documents.Add(1))
		}
		t.documents[numbers[f.Loader]] = f.Loader
	}
	return numbers
}

// survey reads the forms of the site's documents, and locates the tokens, the forms' among them.
func (s *pageSession) survey(ctx context.Context) (seen survey, err error) {
	if err := s.beginLook(ctx); err != nil {
		return seen, err
	}
	var tokens []abi.Token
	err = s.inFrames(ctx, func(_ chrome.Frame, w chrome.World) error {
		var part survey
		err := w.Run(ctx, "form", &part)
		for _, form := range part.Forms {
			tokens = append(tokens, s.markTokens(form)...)
		}
		if seen.URL == "" {
			seen.URL, seen.Title, seen.Served = part.URL, part.Title, part.Served
		}
		seen.Forms = append(seen.Forms, part.Forms...)
		return err
	})
	if err != nil {
		return seen, err
	}
	return seen, s.locate(ctx, tokens...)
}

func (s *pageSession) forms(ctx context.Context, _ abi.Command) (*abi.Result, error) {
	seen, err := s.survey(ctx)
	for i, form := range seen.Forms {
		seen.Forms[i] = withoutSecretValues(form)
	}
	return &abi.Result{Forms: seen.Forms}, err
}
