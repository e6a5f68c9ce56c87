// Package copies keeps fetched pages in memory for a few minutes, so that a call can go further into one
// without a second download or conversion. Which call may use a copy is its caller's to decide.
package copies

import (
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

const (
	// Lifetime counts from the download. Using a copy does not extend it.
	Lifetime = 5 * time.Minute
	// Budget bounds all copies together, in bytes. It holds a document of the default maxDocumentBytes with its text.
	Budget = 64 << 20
	// overhead stands for a copy's head and URLs, and so bounds the number of copies.
	overhead = 128 << 10
	// maxRenditions bounds the keys that a guest is told.
	maxRenditions = 16
)

// Key holds every argument that changes what a fetch gets, or what it needs approved.
type Key struct {
	// URL has no fragment, unless the page is rendered.
	URL, Proxy           string
	AllowPrivate, Render bool
	MaxBytes             int
	// Markdown says that the server was asked for Markdown, and sent it.
	Markdown bool
}

// Copy is a page as one call got it. Its holders change nothing that it points to.
type Copy struct {
	Key  Key
	Made time.Time
	// Requested lists the URLs that led to it.
	Requested  []*weburl.URL
	Download   *hostfuncs.Download
	Held       abi.Held
	Renditions map[string][]byte
}

func (c *Copy) size() int {
	size := overhead + cap(c.Download.Data)
	for _, data := range c.Renditions {
		size += cap(data)
	}
	return size
}

// Store is safe for concurrent use. The zero Store is empty. Close it when done.
type Store struct {
	mu sync.Mutex
	// copies has the one that was used last at its end.
	copies []*Copy
	timer  *time.Timer
}

// Get returns the copy under key, if it has not expired.
func (s *Store) Get(key Key) (Copy, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.copies, func(c *Copy) bool { return c.Key == key && !c.expired() })
	if at < 0 {
		return Copy{}, false
	}
	found := s.copies[at]
	s.copies = append(slices.Delete(s.copies, at, at+1), found)
	return *found, true
}

// expired also reads the wall clock, since the monotonic one stands still while a laptop sleeps.
func (c *Copy) expired() bool {
	return max(time.Since(c.Made), time.Since(c.Made.Round(0))) >= Lifetime
}

// Put keeps a copy in place of the one under its key. To stay within the budget it drops those used longest ago.
func (s *Store) Put(fresh Copy) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.copies = slices.DeleteFunc(s.copies, func(c *Copy) bool { return c.Key == fresh.Key })
	if fresh.size() > Budget {
		return
	}
	s.copies = append(s.copies, &fresh)
	s.trim()
	if s.timer == nil {
		s.timer = time.AfterFunc(Lifetime, s.expire)
	}
}

// Add keeps a rendition with the copy of a download, if that is still there.
func (s *Store) Add(download *hostfuncs.Download, key string, rendition []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.copies, func(c *Copy) bool { return c.Download == download })
	if at < 0 {
		return
	}
	c := s.copies[at]
	// Calls in progress hold the old map.
	renditions := map[string][]byte{}
	if len(c.Renditions) < maxRenditions && c.size()+cap(rendition) <= Budget {
		maps.Copy(renditions, c.Renditions)
	}
	renditions[key] = rendition
	c.Renditions = renditions
	s.trim()
}

// Drop forgets the copy under key.
func (s *Store) Drop(key Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.copies = slices.DeleteFunc(s.copies, func(c *Copy) bool { return c.Key == key })
}

func (s *Store) trim() {
	for s.bytes() > Budget {
		s.copies = slices.Delete(s.copies, 0, 1)
	}
}

func (s *Store) bytes() (total int) {
	for _, c := range s.copies {
		total += c.size()
	}
	return total
}

// expire drops what is due, and waits for the next.
func (s *Store) expire() {
	s.mu.Lock()
	s.copies = slices.DeleteFunc(s.copies, (*Copy).expired)
	s.timer = nil
	if len(s.copies) > 0 {
		oldest := slices.MinFunc(s.copies, func(a, b *Copy) int { return a.Made.Compare(b.Made) })
		s.timer = time.AfterFunc(Lifetime-time.Since(oldest.Made), s.expire)
	}
	isEmpty := len(s.copies) == 0
	s.mu.Unlock()
	if isEmpty {
		debug.FreeOSMemory() // an idle process would otherwise hold the memory for many minutes more
	}
}

// Close drops every copy.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		s.timer.Stop()
	}
	s.copies, s.timer = nil, nil
}
