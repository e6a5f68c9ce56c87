// Package mask keeps a site's credentials from the guest. A [Vault] gathers their values, and [Message] removes them
// from all that the guest is given. It has no I/O.
package mask

import (
	"strings"
	"sync"

	"airlock/hostfuncs/audit"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// What a page can make a vault hold.
const (
	maxSecretBytes = 4 << 20
	maxSecrets     = 100_000
)

// Vault holds the credentials that a page or a replay has met.
// The zero value is empty. It is safe for concurrent use.
type Vault struct {
	mu  sync.Mutex
	set secret.Set
}

func (v *Vault) full() bool { return v.set.Bytes() > maxSecretBytes || v.set.Len() > maxSecrets }

// Check fails once the vault has had to turn a secret away. Nothing may then reach the guest.
func (v *Vault) Check() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.full() {
		return nil
	}
	return fault.New(fault.ProviderError, "too-many-secrets",
		"the page has used more than %d MB of cookies and tokens, which is more than can be masked",
		maxSecretBytes>>20).
		Fix("Open the page again, or another page of the site.")
}

// Add remembers tokens.
func (v *Vault) Add(values ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, value := range values {
		if !v.full() {
			v.set.Add(value)
		}
	}
}

// AddCookie remembers a cookie, unless its value is an ordinary word or number.
func (v *Vault) AddCookie(name, value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.full() {
		v.set.AddCookie(name, value)
	}
}

// AddHeaders takes the cookies and credentials of a request or a response.
func (v *Vault) AddHeaders(headers map[string]string) {
	addPair := func(pair string) {
		name, value, found := strings.Cut(strings.TrimSpace(pair), "=")
		if !found {
			name, value = "", name
		}
		v.AddCookie(name, strings.TrimSpace(value))
	}
	for name, value := range headers {
		for line := range strings.SplitSeq(value, "\n") {
			switch {
			case name == "cookie":
				for pair := range strings.SplitSeq(line, ";") {
					addPair(pair)
				}
			case name == "set-cookie":
				pair, _, _ := strings.Cut(line, ";")
				addPair(pair)
			case secret.Named(name):
				v.Add(line)
			}
		}
	}
}

// Scrub masks every secret in a text for the log, a record or a file's name.
func (v *Vault) Scrub(text string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.set.Scrub(text)
}

// Holds reports whether text has a secret in it.
func (v *Vault) Holds(text string) bool { return v.Scrub(text) != text }

// Target is u for the audit log. A line is written before the page has shown all its tokens, so a
// path segment that only looks like one is masked too.
func (v *Vault) Target(u *weburl.URL) string {
	segments := strings.Split(v.Scrub(u.Path), "/")
	for i, segment := range segments {
		if secret.Opaque(segment) {
			segments[i] = secret.Mask
		}
	}
	masked := *u
	masked.Path = strings.Join(segments, "/")
	return v.Scrub(audit.Target(&masked))
}
