package gate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"airlock/shared/effect"
	"airlock/shared/secret"
)

// maxEntries bounds a record. One that is full takes every write for one that was held.
const maxEntries = 100_000

// The kinds of entry.
const (
	heldRoute = "route"
	heldBody  = "body"
	loadRoute = "load"
	writeLink = "get"
)

// Record remembers a site's held and declined writes, so that its pages cannot send them at a later load.
// Its file has one hash on each line, and no values. It is safe for concurrent use. The zero value
// keeps nothing, for pages that have no later load.
type Record struct {
	path    string
	mu      sync.Mutex
	entries map[string]bool
}

// OpenRecord reads the record at path, which need not exist.
func OpenRecord(path string) (*Record, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r := &Record{path: path, entries: map[string]bool{}}
	for _, entry := range strings.Fields(string(text)) {
		r.entries[entry] = true
	}
	return r, nil
}

// Mark is what a record keeps of a request.
type Mark struct {
	// Route is the method, the origin, the path without its ids, and any RPC method.
	Route string
	// Body is a hash of the route, the whole path and the fields, less the tokens, which change between tries.
	Body string
	// Content is a hash of all of a write, and Pattern the same without the numbers that a heartbeat counts up.
	Content, Pattern string
	// link and linkShape are a GET's entries: for its own record, and for any.
	link, linkShape string
}

// MarkOf returns the mark of r.
func MarkOf(r Request) Mark {
	route := strings.Join([]string{r.Method, r.URL.Origin(), effect.PathShape(r.URL.Path), r.RPCMethod()}, " ")
	m := Mark{Route: route}
	if r.Method == http.MethodGet {
		m.link, m.linkShape = entry(writeLink, r.Link()), entry(writeLink, r.LinkShape())
	} else {
		// A message's first characters may be its operation.
		body, kept := r.Body+string(r.Bytes), min(len(r.Body), len("[10,"))
		m.Content = entry("content", fmt.Sprint(r.Method, r.Link(), body))
		m.Pattern = entry("pattern",
			fmt.Sprint(route, r.LinkShape(), body[:kept], withoutNumbers(r.Body))+string(r.Bytes))
	}
	if r.Method == http.MethodGet && r.URL.Query == "" {
		return m
	}
	fields := r.BodyFields()
	if len(fields) == 0 { // beside a body, a query is often only a cache-buster
		fields = r.QueryFields()
	}
	fields = slices.DeleteFunc(fields, func(f Field) bool { return secret.Named(f.Name) })
	m.Body = entry(heldBody, fmt.Sprintf("%s %s %q", route, r.URL.Path, fields))
	return m
}

func withoutNumbers(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "0")
}

func entry(kind, text string) string {
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s:%x", kind, hash[:16])
}

// Has reports whether a request was held before: by its route, or by its body where pages also use the
// route as they load.
func (r *Record) Has(m Mark) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	byRoute := r.entries[entry(heldRoute, m.Route)] && !r.entries[entry(loadRoute, m.Route)]
	return byRoute || r.entries[m.Body] || len(r.entries) >= maxEntries
}

// LoadsWith reports whether a page that the caller opened has used this route as it loaded.
func (r *Record) LoadsWith(m Mark) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.entries[entry(loadRoute, m.Route)]
}

// HasExactly is Has by the body alone.
func (r *Record) HasExactly(m Mark) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.entries[m.Body]
}

// KnowsAsWrite reports whether a GET was a write before, or its route has answered as writes do.
func (r *Record) KnowsAsWrite(m Mark) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.entries[m.link] || r.entries[m.linkShape]
}

// Acts records that a GET's route changes something, whatever its ids.
func (r *Record) Acts(m Mark) error { return r.add(m.linkShape) }

// Held records a write before the page learns that it was held. Of a GET, only that very link is then a write.
func (r *Record) Held(m Mark) error {
	if m.link != "" {
		return r.add(m.link)
	}
	return errors.Join(r.add(entry(heldRoute, m.Route)), r.add(m.Body))
}

// Loaded records that a page used this route as it loaded.
func (r *Record) Loaded(m Mark) error { return r.add(entry(loadRoute, m.Route)) }

func (r *Record) add(entry string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.entries == nil || r.entries[entry] || entry == "" || len(r.entries) >= maxEntries {
		return nil
	}
	r.entries[entry] = true
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + entry) // the break comes first, in case the last line was cut short
	return errors.Join(err, file.Close())
}
