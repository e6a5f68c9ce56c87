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
	// Route is the method, the origin, the path without its ids, and the operation.
	Route string
	// Body is a hash of the route, the whole path and the fields, less the tokens, which change between tries.
	Body string
}

// MarkOf returns the mark of r.
func MarkOf(r Request) Mark {
	route := strings.Join([]string{r.Method, r.URL.Origin(), effect.PathShape(r.URL.Path), r.Operation()}, " ")
	if r.Method == http.MethodGet && r.URL.Query == "" {
		return Mark{Route: route}
	}
	fields := r.BodyFields()
	if len(fields) == 0 { // beside a body, a query is often only a cache-buster
		fields = r.QueryFields()
	}
	fields = slices.DeleteFunc(fields, func(f Field) bool { return secret.Named(f.Name) })
	return Mark{route, entry(heldBody, fmt.Sprintf("%s %s %q", route, r.URL.Path, fields))}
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

// HasExactly is Has by the body alone.
func (r *Record) HasExactly(m Mark) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.entries[m.Body]
}

// Held records a write before the page learns that it was held.
func (r *Record) Held(m Mark) error {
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
