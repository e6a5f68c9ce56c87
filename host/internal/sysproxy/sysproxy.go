// Package sysproxy reads the operating system's proxy settings. Each system's file only fetches raw
// values; package proxyconf parses them.
package sysproxy

import (
	"sync"
	"time"

	"airlock/shared/proxyconf"
)

// maxAge is how long a change of system proxy may go unnoticed. A read can cost a process.
const maxAge = 2 * time.Second

// Reader remembers the system's values briefly. It is safe for concurrent use.
type Reader struct {
	mu     sync.Mutex
	readAt time.Time
	add    func(*proxyconf.Config)
}

// AddTo appends the system's sources to config. With fresh set it reads them anew.
func (r *Reader) AddTo(config *proxyconf.Config, fresh bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if fresh || time.Since(r.readAt) > maxAge {
		// A read that fails keeps the last values, so that a known proxy never turns into none.
		if add := read(); add != nil {
			r.add = add
		}
		r.readAt = time.Now()
	}
	if r.add != nil {
		r.add(config)
	}
}
